#include "harness/devices/worker_process.h"

#include <fmt/core.h>

#include "harness/process/stop.h"

namespace sweep {

void WorkerProcess::launch() {
    if (!process_) {
        process_ = start_process();
        target_.reset();
        ++launches_;
    }
}

const Target& WorkerProcess::open() {
    launch();
    try {
        if (!target_) {
            target_ = await_device();
        }
    } catch (const std::exception&) {
        process_.reset();
        throw;
    }
    return *target_;
}

void WorkerProcess::close() {
    if (process_) {
        // Someone who asks to stop will not wait for a long op to end.
        process_->hang_up(stop_requested() ? std::min(2.0, seconds_to_close()) : seconds_to_close());
    }
    process_.reset();
    timeouts_.clear();
    on_close();
}

std::optional<Answer> WorkerProcess::send(const Call& call) {
    open();
    try {
        submit(call);
    } catch (const std::exception& error) {
        return lost_answer(error.what());
    }
    timeouts_.push_back(options_.timeout_seconds.value_or(default_timeout_seconds(call.vector) * (call.perf ? 2 : 1)));
    return std::nullopt;
}

Answer WorkerProcess::receive() {
    restart_timeout();
    std::optional<Answer> answer;
    try {
        while (!(answer = take_answer())) {
            if (const Process::Event event = process_->wait(deadline_); event != Process::Event::kData) {
                answer = {lose_process(event == Process::Event::kDeadline)};
                break;
            }
        }
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        answer = lost_answer(error.what());
    }
    timeouts_.pop_front();
    // A runtime that has given up on a hang cannot use its device again.
    if (costs_process(answer->account.ending)) {
        process_->end();
        add_traces(answer->account);
        process_.reset();
        timeouts_.clear();
    }
    return std::move(*answer);
}

Answer WorkerProcess::call(const Call& call) {
    std::optional<Answer> at_once = send(call);
    return at_once ? std::move(*at_once) : receive();
}

Account WorkerProcess::lose_process(bool hung) {
    const int wait_status = process_->end();
    const std::string log = process_->log_tail();
    if (std::optional<Account> account = hung ? std::nullopt : read_last_words(log)) {
        return std::move(*account);
    }
    const std::string how =
        hung ? fmt::format("gave no answer within {:.3g} s", timeouts_.front()) : describe_ending(wait_status);
    const std::string tail = log.empty() ? "" : "\n" + log;
    const std::optional<Stage> reached = stage();
    if (!reached) {
        return {.ending = Ending::kLost, .message = fmt::format("the worker {} outside the device{}", how, tail)};
    }
    return {.ending = hung ? Ending::kHung : Ending::kDied,
            .stage = reached,
            .message = fmt::format("the worker {} at {}{}", how, name_of(*reached), tail)};
}

}  // namespace sweep

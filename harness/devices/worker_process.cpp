#include "harness/devices/worker_process.h"

#include <fmt/core.h>

#include <atomic>

#include "harness/process/stop.h"

namespace sweep {
namespace {

std::atomic<std::int64_t> last_worker_number{0};

}  // namespace

void number_workers_after(std::int64_t number) {
    last_worker_number = number;
}

Result harness_failure(std::string_view cause) {
    return {.message = fmt::format("the harness failed: {}", cause), .not_run_cause = NotRunCause::kHarness};
}

void WorkerProcess::launch() {
    if (!process_) {
        process_ = start_process();
        info_.reset();
        answered_ = 0;
    }
}

Target WorkerProcess::open() {
    launch();
    try {
        if (!info_) {
            info_ = await_device();
        }
    } catch (const std::exception&) {
        process_.reset();
        throw;
    }
    return *info_;
}

void WorkerProcess::close() {
    if (process_) {
        // Someone who asks to stop will not wait for a long op to end.
        process_->hang_up(stop_requested() ? std::min(2.0, seconds_to_close()) : seconds_to_close());
    }
    process_.reset();
    jobs_.clear();
}

std::optional<Result> WorkerProcess::send(Job job) {
    open();
    try {
        submit(job);
    } catch (const std::exception& error) {
        return harness_failure(error.what());
    }
    jobs_.push_back(std::move(job));
    return std::nullopt;
}

Result WorkerProcess::receive() {
    const Job& job = jobs_.front();
    timeout_seconds_ = options_.timeout_seconds.value_or(default_timeout_seconds(job.vector) * (job.perf ? 2 : 1));
    restart_timeout();
    bool had_side_call = false;
    std::optional<Result> result;
    try {
        while (!(result = take_result(job))) {
            // A side call has its own time.
            if (!had_side_call && is_in_side_call()) {
                had_side_call = true;
                restart_timeout();
            }
            if (const Process::Event event = process_->wait(deadline_); event != Process::Event::kData) {
                result =
                    lose_process(event == Process::Event::kDeadline ? std::optional(timeout_seconds_) : std::nullopt);
                break;
            }
        }
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        result = harness_failure(error.what());
    }
    // A runtime that has given up on a hang cannot use its device again.
    if (result->status == Status::kTimeout || result->status == Status::kNotRun) {
        process_.reset();
    }
    lost_in_side_call_ = !process_ && is_in_side_call();
    jobs_.erase(jobs_.begin(), process_ ? jobs_.begin() + 1 : jobs_.end());
    number_ = answered_ == 0 && !options_.compile_for ? ++last_worker_number : number_;
    result->worker = number_;
    result->position = answered_++;
    return std::move(*result);
}

Result WorkerProcess::lose_process(std::optional<double> hung_seconds) {
    const int wait_status = process_->end();
    const std::string log = process_->log_tail();
    process_.reset();
    if (std::optional<Result> result = hung_seconds ? std::nullopt : read_last_words(log)) {
        return std::move(*result);
    }
    const std::string ending =
        hung_seconds ? fmt::format("gave no answer within {:.3g} s", *hung_seconds) : describe_ending(wait_status);
    const std::string tail = log.empty() ? "" : "\n" + log;
    const std::optional<Stage> reached = stage();
    if (!reached) {
        return harness_failure(fmt::format("the worker {} outside the device{}", ending, tail));
    }
    return {.status = hung_seconds ? Status::kTimeout : Status::kCrash,
            .stage = reached,
            .message = fmt::format("the worker {} at {}{}", ending, name_of(*reached), tail)};
}

}  // namespace sweep

#include "harness/run/run_loop.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/process/stop.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

// A health check comes after this many failures, and after this many results of any kind.
constexpr std::size_t kStreak = 4;
constexpr std::size_t kHealthCheckInterval = 256;
constexpr int kStrikesToRunAlone = 2;

std::string attempt_json(const Result& result) {
    return dump_json({{"status", name_of(result.status)},
                      {"stage", result.stage ? Json(name_of(*result.stage)) : Json()},
                      {"message", result.message}});
}

}  // namespace

std::string RunLoop::run() {
    std::string loss;
    try {
        work();
    } catch (const Interrupted&) {
        // A stop is not the device's fault.
    } catch (const std::exception& error) {
        loss = error.what();
    }
    if (!loss.empty()) {
        schedule_.give_back(withdraw(), end_);
    }
    for (const Suspect& suspect : suspects_) {
        under_way_.push_back(suspect.task);
    }
    schedule_.give_back(under_way_, end_);
    schedule_.loop_ended();
    worker_.close();
    return loss;
}

void RunLoop::work() {
    while (!stop_requested()) {
        feed();
        if (!under_way_.empty()) {
            collect();
        } else if (!suspects_.empty()) {
            settle();
        } else if (!unconfirmed_.empty() || worker_.needs_reset() || running_alone_) {
            confirm_verdicts();
        } else if (worker_.is_in_the_way()) {
            worker_.close();
        } else if (!wait_for_tasks()) {
            return;
        }
    }
}

bool RunLoop::wait_for_tasks() {
    // An idle worker would not notice another that waits to reset.
    if (worker_.holds_card() && !schedule_.has_tasks()) {
        worker_.close();
    }
    return schedule_.wait_for_tasks();
}

bool RunLoop::must_pause() const {
    return !suspects_.empty() || worker_.needs_reset() || running_alone_ || worker_.is_in_the_way() ||
           unconfirmed_.size() + under_way_.size() >= kHealthCheckInterval;
}

void RunLoop::feed() {
    while (!must_pause() && worker_.process().wants_job()) {
        const Task* task = schedule_.take(end_);
        if (task == nullptr) {
            return;
        }
        if (const auto struck = strikes_.find(task); struck != strikes_.end() && struck->second >= kStrikesToRunAlone) {
            running_alone_ = true;
            if (!under_way_.empty() || !unconfirmed_.empty()) {
                schedule_.give_back({&task, 1}, end_);
                return;
            }
        }
        under_way_.push_back(task);
        if (std::optional<Result> at_once = worker_.send(worker_.job_for(task->vector()))) {
            under_way_.pop_back();
            schedule_.observe(task->vector(), *at_once);
            events_.push(Finished{task, std::move(*at_once)});
        }
    }
}

void RunLoop::collect() {
    Result result = worker_.receive();
    const Task* task = under_way_.front();
    under_way_.erase(under_way_.begin());
    if (worker_.process().is_idle()) {
        schedule_.give_back(std::exchange(under_way_, {}), end_);
    }
    if (result.status == Status::kPass) {
        finish(task, std::move(result));
    } else {
        suspects_.push_back({task, std::move(result)});
    }
}

void RunLoop::settle() {
    bool confirmed = false;
    while (!suspects_.empty()) {
        Suspect& suspect = suspects_.front();
        // A simulator that stops on everything has no limit, but is sick.
        const bool is_limit = suspect.result.not_run_cause == NotRunCause::kSimulator;
        const bool again = !is_limit && (suspect.result.status == Status::kNotRun ||
                                         schedule_.wants_retry(*suspect.task, suspect.result));
        if (worker_.needs_reset() ||
            (!confirmed && (again || is_limit || running_alone_ || doubtful_ + 1 >= kStreak))) {
            if (!confirm_verdicts()) {
                return;
            }
            confirmed = true;
        }
        if (again) {
            retry(suspect);
        }
        worker_.add_controls(suspect.task->vector(), suspect.result);
        finish(suspect.task, std::move(suspect.result));
        suspects_.pop_front();
        // The health check came after the attempts of all these suspects, so it speaks for them.
        if (confirmed) {
            unconfirmed_.clear();
            doubtful_ = 0;
        }
    }
}

void RunLoop::retry(Suspect& suspect) {
    const Result& first = suspect.result;
    worker_.freshen();
    Result second = worker_.run(worker_.job_for(suspect.task->vector()));
    if (second.status == first.status || (!has_verdict(second.status) && has_verdict(first.status))) {
        return;
    }
    second.first_attempt = attempt_json(first);
    second.unstable = second.status == Status::kPass && has_verdict(first.status);
    second.worker = first.worker;
    second.position = first.position;
    if (second.unstable) {
        schedule_.found_unstable(*suspect.task, first);
    }
    suspect.result = std::move(second);
}

void RunLoop::finish(const Task* task, Result result) {
    schedule_.observe(task->vector(), result);
    unconfirmed_.push_back({task, result.status});
    doubtful_ += is_failure(result.status) ? 1 : 0;
    events_.push(Finished{task, std::move(result)});
}

bool RunLoop::confirm_verdicts() {
    const Worker::Health health = worker_.examine();
    const bool alone = std::exchange(running_alone_, false);
    if (std::string complaint = worker_.take_complaint(); !complaint.empty()) {
        events_.push(Note{std::move(complaint)});
    }
    if (health == Worker::Health::kHealthy) {
        unconfirmed_.clear();
        doubtful_ = 0;
        return true;
    }
    const std::string sick =
        fmt::format("device {} was sick: a health check failed ({})", worker_.options().device_id, worker_.symptom());
    if (health == Worker::Health::kSick) {
        throw MachineError(sick + ", and resets did not help");
    }
    const std::vector<const Task*> tasks = withdraw();
    if (alone && tasks.size() == 1 && strikes_[tasks[0]] >= kStrikesToRunAlone) {
        const Result wedged{
            .status = Status::kCrash,
            .stage = Stage::kOp,
            .message = "it leaves the device sick each time, also when it runs alone\nthe health check after it: " +
                       worker_.symptom()};
        schedule_.observe(tasks[0]->vector(), wedged);
        events_.push(Finished{tasks[0], wedged});
        return false;
    }
    for (const Task* task : tasks) {
        ++strikes_[task];
    }
    schedule_.give_back(tasks, end_);
    events_.push(
        Note{fmt::format("{}. It was reset, and {} verdicts were withdrawn and run again", sick, tasks.size())});
    return false;
}

std::vector<const Task*> RunLoop::withdraw() {
    std::vector<const Task*> tasks;
    for (const Withdrawn& withdrawn : std::exchange(unconfirmed_, {})) {
        events_.push(withdrawn);
        tasks.push_back(withdrawn.task);
    }
    for (const Suspect& suspect : std::exchange(suspects_, {})) {
        tasks.push_back(suspect.task);
    }
    doubtful_ = 0;
    return tasks;
}

}  // namespace sweep

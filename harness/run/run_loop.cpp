#include "harness/run/run_loop.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/process/stop.h"
#include "harness/trial/verdict.h"

namespace sweep {
namespace {

// A health check comes after this many failures, and after this many results of any kind.
constexpr std::size_t kStreak = 4;
constexpr std::size_t kHealthCheckInterval = 256;
constexpr int kStrikesToRunAlone = 2;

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
        } else if (!unchecked_.empty() || worker_.device().needs_reset() || running_alone_) {
            check_device();
        } else if (worker_.device().is_in_the_way()) {
            worker_.close();
        } else if (!wait_for_tasks()) {
            return;
        }
    }
}

bool RunLoop::wait_for_tasks() {
    // An idle worker would not notice another that waits to reset.
    if (worker_.device().holds_card() && !schedule_.has_tasks()) {
        worker_.close();
    }
    return schedule_.wait_for_tasks();
}

bool RunLoop::must_pause() const {
    return !suspects_.empty() || worker_.device().needs_reset() || running_alone_ || worker_.device().is_in_the_way() ||
           unchecked_.size() + under_way_.size() >= kHealthCheckInterval;
}

void RunLoop::feed() {
    while (!must_pause() && worker_.wants_vector()) {
        const Task* task = schedule_.take(end_);
        if (task == nullptr) {
            return;
        }
        if (const auto struck = strikes_.find(task); struck != strikes_.end() && struck->second >= kStrikesToRunAlone) {
            running_alone_ = true;
            if (!under_way_.empty() || !unchecked_.empty()) {
                schedule_.give_back({&task, 1}, end_);
                return;
            }
        }
        under_way_.push_back(task);
        if (const std::optional<Trial> at_once = worker_.send(task->vector())) {
            under_way_.pop_back();
            Result result = at_once->result();
            schedule_.observe(task->vector(), result);
            events_.push(Finished{task, std::move(result)});
        }
    }
}

void RunLoop::collect() {
    Trial trial = worker_.receive();
    const Task* task = under_way_.front();
    under_way_.erase(under_way_.begin());
    if (worker_.is_idle()) {
        schedule_.give_back(std::exchange(under_way_, {}), end_);
    }
    if (Result result = trial.result(); result.status == Status::kPass) {
        finish(task, std::move(result));
    } else {
        suspects_.push_back({task, std::move(trial), std::move(result)});
    }
}

void RunLoop::settle() {
    bool is_checked = false;
    while (!suspects_.empty()) {
        Suspect& suspect = suspects_.front();
        // A simulator that stops on everything has no limit, but is sick.
        const bool is_limit = suspect.result.not_run_cause == NotRunCause::kSimulator;
        // What else a verdict lacks has been tried twice already.
        const bool was_lost = suspect.trial.evidence.own->account.ending == Ending::kLost;
        const bool again =
            was_lost || (has_verdict(suspect.result.status) && worker_.why_held_back(suspect.result).empty() &&
                         schedule_.wants_retry(*suspect.task, suspect.result));
        if (worker_.device().needs_reset() ||
            (!is_checked && (again || is_limit || running_alone_ || doubtful_ + 1 >= kStreak))) {
            if (!check_device()) {
                return;
            }
            is_checked = true;
        }
        finish(suspect.task, again ? retry(suspect) : blamed(suspect.trial));
        suspects_.pop_front();
        // The health check came after the attempts of all these suspects, so it speaks for them.
        if (is_checked) {
            unchecked_.clear();
            doubtful_ = 0;
        }
    }
}

Result RunLoop::blamed(Trial& trial) {
    worker_.settle_blame(trial);
    return trial.result();
}

Result RunLoop::retry(Suspect& suspect) {
    // An entry excuses an unstable pass too, so a new process and a second timeout would change nothing.
    if (is_expected_ && has_verdict(suspect.result.status)) {
        if (Result first = blamed(suspect.trial); is_expected_(*suspect.task, first)) {
            return first;
        }
    }
    worker_.freshen();
    Trial second = worker_.run(suspect.task->vector());
    if (first_attempt_stands(suspect.result.status, second.result().status)) {
        return blamed(suspect.trial);
    }
    Result result = after_first_attempt(suspect.result, blamed(second));
    if (result.unstable && result.status == Status::kPass) {
        schedule_.found_unstable(*suspect.task, suspect.result);
        // Earlier calls matter here, and no result records that this process has had this one.
        worker_.freshen();
    }
    return result;
}

void RunLoop::finish(const Task* task, Result result) {
    schedule_.observe(task->vector(), result);
    unchecked_.push_back({task, result.status});
    doubtful_ += is_failure(result.status) ? 1 : 0;
    events_.push(Finished{task, std::move(result)});
}

bool RunLoop::check_device() {
    const Worker::Health health = worker_.examine();
    const bool alone = std::exchange(running_alone_, false);
    if (std::string complaint = worker_.device().take_complaint(); !complaint.empty()) {
        events_.push(Note{std::move(complaint)});
    }
    if (health == Worker::Health::kHealthy) {
        unchecked_.clear();
        doubtful_ = 0;
        return true;
    }
    const std::string sick = fmt::format("device {} was sick: a health check failed ({})",
                                         worker_.device().options().device_id, worker_.symptom());
    if (health == Worker::Health::kSick) {
        throw MachineError(fmt::format("{}, and {}", sick, worker_.why_still_sick()));
    }
    const std::vector<const Task*> tasks = withdraw();
    if (alone && tasks.size() == 1 && strikes_[tasks[0]] >= kStrikesToRunAlone) {
        const Result wedged = wedging_result(worker_.symptom());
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
    for (const Withdrawn& withdrawn : std::exchange(unchecked_, {})) {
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

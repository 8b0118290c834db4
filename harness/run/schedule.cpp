#include "harness/run/schedule.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/process/stop.h"

namespace sweep {
namespace {

constexpr std::int64_t kFirstRetries = 2;
constexpr VectorId kRetryOneIn = 32;

std::pair<std::string_view, Symptom> kind_of(const Task& task, const Result& result) {
    Symptom symptom = symptom_of(result);
    const Vector vector = task.vector();
    // Wrong values for special inputs are one kind across ops, and so is an error with one message. Otherwise a chip's
    // way with NaN, or a fault that all ops share, would cost restarts for each op.
    const Stimulus::Kind inputs = vector.stimulus.kind;
    const bool special =
        !symptom.damage.empty() && inputs != Stimulus::Kind::kDefault && inputs != Stimulus::Kind::kUniform;
    return {special || result.status == Status::kError ? "" : vector.op->name, std::move(symptom)};
}

}  // namespace

Schedule::Schedule(std::span<const Task* const> tasks, Quarantine quarantine, std::size_t loops,
                   Clock::time_point deadline)
    : waiting_(tasks.begin(), tasks.end()),
      quarantine_(std::move(quarantine)),
      busy_loops_(loops),
      deadline_(deadline) {}

bool Schedule::can_take() {
    if (waiting_.empty() && checked_version_ != quarantine_.version()) {
        checked_version_ = quarantine_.version();
        const auto freed = std::stable_partition(held_.begin(), held_.end(), [&](const Task* task) {
            return quarantine_.holds(task->vector()).has_value();
        });
        waiting_.assign(freed, held_.end());
        held_.erase(freed, held_.end());
    }
    return !waiting_.empty() && !stop_requested() && Clock::now() < deadline_;
}

const Task* Schedule::take(End end) {
    const std::scoped_lock lock(mutex_);
    while (can_take()) {
        const Task* task = end == End::kFront ? waiting_.front() : waiting_.back();
        end == End::kFront ? waiting_.pop_front() : waiting_.pop_back();
        ++taken_.at(static_cast<std::size_t>(end));
        if (quarantine_.is_empty() || !quarantine_.holds(task->vector())) {
            return task;
        }
        if (held_.size() >= next_retry_) {
            next_retry_ *= 2;
            return task;
        }
        held_.push_back(task);
    }
    return nullptr;
}

void Schedule::give_back(std::span<const Task* const> tasks, End end) {
    const std::scoped_lock lock(mutex_);
    taken_.at(static_cast<std::size_t>(end)) -= tasks.size();
    if (end == End::kFront) {
        waiting_.insert(waiting_.begin(), tasks.begin(), tasks.end());
    } else {
        waiting_.insert(waiting_.end(), tasks.rbegin(), tasks.rend());
    }
    changed_.notify_all();
}

std::pair<std::size_t, std::size_t> Schedule::taken() {
    const std::scoped_lock lock(mutex_);
    return {taken_[0], taken_[1]};
}

bool Schedule::has_tasks() {
    const std::scoped_lock lock(mutex_);
    return can_take();
}

bool Schedule::wait_for_tasks() {
    std::unique_lock lock(mutex_);
    --busy_loops_;
    changed_.notify_all();
    bool found = false;
    changed_.wait(lock, [&] { return (found = can_take()) || busy_loops_ == 0; });
    ++busy_loops_;
    return found;
}

void Schedule::loop_ended() {
    const std::scoped_lock lock(mutex_);
    --busy_loops_;
    changed_.notify_all();
}

void Schedule::observe(const Vector& vector, const Result& result) {
    const std::scoped_lock lock(mutex_);
    if (holds_back_) {
        quarantine_.observe(vector, result);
    }
}

void Schedule::release_held(std::size_t loops) {
    waiting_.insert(waiting_.end(), held_.begin(), held_.end());
    held_.clear();
    quarantine_ = {};
    holds_back_ = false;
    busy_loops_ = loops;
}

bool Schedule::wants_retry(const Task& task, const Result& result) {
    const auto kind = kind_of(task, result);
    const std::scoped_lock lock(mutex_);
    KindRecord& record = kinds_[kind];
    ++record.seen;
    if (result.status == Status::kCrash || record.unstable) {
        return true;
    }
    // Each try of a hang costs a whole timeout.
    return result.status == Status::kTimeout ? record.seen == 1
                                             : record.seen <= kFirstRetries || task.id % kRetryOneIn == 0;
}

void Schedule::found_unstable(const Task& task, const Result& first_attempt) {
    const auto kind = kind_of(task, first_attempt);
    const std::scoped_lock lock(mutex_);
    kinds_[kind].unstable = true;
}

}  // namespace sweep

// What the loops share: the tasks that are left, and what has been learnt about failures.
#pragma once

#include <condition_variable>
#include <mutex>
#include <span>

#include <array>
#include "harness/process/process.h"
#include "harness/run/plan.h"
#include "harness/run/quarantine.h"

namespace sweep {

class Schedule {
public:
    // Neighbouring tasks share inputs and kernels, so loops that work from opposite ends make each of those only once.
    enum class End : std::uint8_t { kFront, kBack };

    // No task starts after the deadline.
    Schedule(std::span<const Task* const> tasks, Quarantine quarantine, std::size_t loops, Clock::time_point deadline);

    // Null if there is none at the moment.
    const Task* take(End end);
    // They come next at that end.
    void give_back(std::span<const Task* const> tasks, End end);
    bool has_tasks();
    // How far the loops have got from the front, and from the back.
    std::pair<std::size_t, std::size_t> taken();
    // For a loop with nothing to do. False when no other loop can give anything back either.
    bool wait_for_tasks();
    void loop_ended();

    void observe(const Vector& vector, const Result& result);
    // Whether a failure is to be tried again: every crash, the first few of any other kind and a sample of the rest,
    // and all of a kind that has proved unstable.
    bool wants_retry(const Task& task, const Result& result);
    void found_unstable(const Task& task, const Result& first_attempt);

    // Once the loops have ended.
    const std::deque<const Task*>& untaken() const { return waiting_; }
    const std::vector<const Task*>& held() const { return held_; }
    const Quarantine& quarantine() const { return quarantine_; }
    // For so many new loops: the held tasks wait again, and none is held from now on.
    void release_held(std::size_t loops);

private:
    struct KindRecord {
        std::int64_t seen = 0;
        bool unstable = false;
    };

    bool can_take();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<const Task*> waiting_;
    std::array<std::size_t, 2> taken_{};
    std::vector<const Task*> held_;
    Quarantine quarantine_;
    // The quarantine's version when every held task was last checked against it.
    std::int64_t checked_version_ = -1;
    // One task is let through each time the number held reaches this, in case the quarantine is too wide.
    std::size_t next_retry_ = 8;
    bool holds_back_ = true;
    // By op and symptom.
    std::map<std::pair<std::string_view, Symptom>, KindRecord> kinds_;
    std::size_t busy_loops_;
    Clock::time_point deadline_;
};

}  // namespace sweep

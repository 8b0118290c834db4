// One worker's share of a run: keeping it fed, and believing a failure only after checks.
#pragma once

#include <functional>

#include "harness/run/events.h"
#include "harness/run/schedule.h"
#include "harness/trial/worker.h"

namespace sweep {

class RunLoop {
public:
    // Whether a known issue excuses a failure. Empty if the run expects none.
    using IsExpected = std::function<bool(const Task&, Result)>;

    RunLoop(Worker& worker, Schedule& schedule, Schedule::End end, EventQueue& events, IsExpected is_expected)
        : worker_(worker), schedule_(schedule), end_(end), events_(events), is_expected_(std::move(is_expected)) {}

    // Until nothing is left, a stop is requested or the device is lost. What it has not finished goes back to the
    // schedule. Returns why the device was lost, if it was.
    std::string run();

private:
    struct Suspect {
        const Task* task;
        Trial trial;
        // With its blame not yet settled.
        Result result;
    };

    void work();
    void feed();
    void collect();
    void settle();
    Result blamed(Trial& trial);
    Result retry(Suspect& suspect);
    void finish(const Task* task, Result result);
    // False if the device was sick, and the verdicts since the last good health check have been withdrawn.
    bool check_device();
    std::vector<const Task*> withdraw();
    bool wait_for_tasks();
    bool must_pause() const;

    Worker& worker_;
    Schedule& schedule_;
    Schedule::End end_;
    EventQueue& events_;
    IsExpected is_expected_;
    std::vector<const Task*> under_way_;
    // Failures that wait for their health check, retry and control.
    std::deque<Suspect> suspects_;
    // The results since the last good health check, and how many of them a sick device could have given.
    std::vector<Withdrawn> unchecked_;
    std::size_t doubtful_ = 0;
    // How often each task has been withdrawn. One that has twice is run alone, with a health check after it.
    std::map<const Task*, int> strikes_;
    bool running_alone_ = false;
};

}  // namespace sweep

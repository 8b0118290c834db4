// The one ordered stream from the loops to whatever records or shows a run.
#pragma once

#include <condition_variable>
#include <mutex>
#include <variant>

#include "harness/run/plan.h"

namespace sweep {

struct Finished {
    const Task* task;
    Result result;
};

// The device turned out to be sick, so the task's result no longer stands.
struct Withdrawn {
    const Task* task;
    Status status;
};

struct Note {
    std::string text;
};

using Event = std::variant<Finished, Withdrawn, Note>;

class EventQueue {
public:
    explicit EventQueue(std::size_t producers) : producers_(producers) {}

    // Blocks while the queue is full, so that no result waits long for its commit.
    void push(Event event);
    void producer_done();
    // Later events are dropped.
    void abandon();

    // Waits a moment, so that one commit takes many results. Empty once the producers are done and all is taken.
    std::optional<std::vector<Event>> take();

private:
    std::mutex mutex_;
    std::condition_variable filled_;
    std::condition_variable emptied_;
    std::vector<Event> events_;
    std::size_t producers_;
    bool abandoned_ = false;
};

}  // namespace sweep

#include "harness/run/events.h"

#include <utility>

namespace sweep {
namespace {

constexpr std::size_t kCapacity = 1024;
constexpr std::chrono::milliseconds kGatherTime{25};

}  // namespace

void EventQueue::push(Event event) {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [&] { return events_.size() < kCapacity || abandoned_; });
    if (!abandoned_) {
        events_.push_back(std::move(event));
    }
    if (events_.size() == kCapacity / 2) {
        filled_.notify_one();
    }
}

void EventQueue::producer_done() {
    const std::scoped_lock lock(mutex_);
    --producers_;
    filled_.notify_one();
}

void EventQueue::abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    emptied_.notify_all();
}

std::optional<std::vector<Event>> EventQueue::take() {
    std::unique_lock lock(mutex_);
    filled_.wait_for(lock, kGatherTime, [&] { return events_.size() >= kCapacity / 2 || producers_ == 0; });
    if (events_.empty() && producers_ == 0) {
        return std::nullopt;
    }
    emptied_.notify_all();
    return std::exchange(events_, {});
}

}  // namespace sweep

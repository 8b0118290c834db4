// What may be tried on an open device: the rules of its release, the user's skips, and what is left of a budget.
#pragma once

#include <limits>

#include "harness/devices/device_options.h"
#include "harness/process/process.h"
#include "results/conditions/hazards.h"

namespace sweep {

// For calls beside a run's own vectors. None starts once any of these is used up.
struct Budget {
    std::int64_t calls = std::numeric_limits<std::int64_t>::max();
    Clock::time_point deadline = Clock::time_point::max();
    // Each costs a whole timeout, and on a card a reset.
    std::int64_t hangs = 16;
};

class Allowance {
public:
    // Throws InputError.
    Allowance(const DeviceOptions& options, const Target& target);

    const RuleBook& rules() const { return rules_; }
    const RunFacts& facts() const { return facts_; }
    std::optional<Rejection> skip_of(const Vector& vector) const;
    // The first rule that it breaks, or else the skip that it meets.
    std::optional<Rejection> rejection_of(const Vector& vector) const;

    void set_budget(const Budget& budget) { budget_ = budget; }
    const Budget& budget() const { return budget_; }
    // Remembers if there are not so many.
    bool has_calls(std::int64_t count = 1);
    // Something was left untried for want of calls or time.
    bool ran_out() const { return ran_out_; }
    std::int64_t calls_made() const { return calls_made_; }
    void spend_call();
    // A card is not hung twice to learn why.
    void spend_hang(bool on_card) { budget_.hangs = on_card ? 0 : budget_.hangs - 1; }

private:
    RuleBook rules_;
    RunFacts facts_;
    Exclusions skips_;
    Budget budget_;
    std::int64_t calls_made_ = 0;
    bool ran_out_ = false;
};

}  // namespace sweep

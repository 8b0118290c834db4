// Holding the rules against a device, by trying vectors that they call invalid.
#pragma once

#include <map>

#include "harness/investigate/investigation.h"
#include "harness/trial/worker.h"
#include "kernels/judge/expected.h"

namespace sweep {

enum class RuleVerdict : std::uint8_t { kEnforced, kNotEnforced, kNeeded, kNotNeeded, kUntried };
template <>
inline constexpr auto kNames<RuleVerdict> = std::to_array<std::string_view>({"enforced", "not_enforced", "needed",
                                                                             "not_needed", "untried"});

struct RuleTrial {
    Vector vector;
    Work work;
    Result result{};
};

struct RuleAudit {
    std::string rule;
    RuleKind kind = RuleKind::kRuntime;
    RuleVerdict verdict = RuleVerdict::kUntried;
    std::vector<RuleTrial> trials{};

    // The runtime refuses what a runtime rule forbids, and does not pass what a policy rule skips.
    bool is_borne_out_by(const Result& result) const;
};

class Audit {
public:
    Audit(Worker& worker, RuleBook rules, std::size_t samples)
        : worker_(worker), rules_(std::move(rules)), samples_(samples) {}

    // Keeps the vector if it is among the best for the rule that it breaks.
    void consider(const Vector& vector);
    // Every built-in rule that is switched on, in the order that they are tried, and then the user's.
    std::vector<RuleAudit> run(const Teller& tell);

private:
    // Lower is better: other rules broken, which would hide this one; the less telling kind of work; cost; chance.
    using Rank = std::tuple<std::size_t, bool, int, VectorId>;

    struct Candidates {
        RuleKind kind;
        std::map<Rank, RuleTrial> best;
    };

    void consider(const Vector& vector, Work work);
    RuleAudit try_rule(const std::string& rule, const Candidates& candidates);

    Worker& worker_;
    RuleBook rules_;
    std::size_t samples_;
    std::map<std::string, Candidates> candidates_;
};

}  // namespace sweep

#include "harness/investigate/audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "shard_spec/rules.h"

namespace sweep {
namespace {

std::vector<Rejection> broken_rules(RuleBook book, const Vector& vector) {
    std::vector<Rejection> broken;
    while (std::optional<Rejection> rejection = book.check(vector)) {
        book.allowed.emplace(rejection->rule);
        broken.push_back(std::move(*rejection));
    }
    return broken;
}

// Coarse, so that the sample is not made of the smallest tensors alone.
int cost_class(const Vector& vector, Work work) {
    constexpr std::int64_t kCheapTiles = 64;
    const std::int64_t tiles = divide_up(vector.shape.elements(), kTileElements);
    return std::bit_width(static_cast<std::uint64_t>(tiles * (work == Work::kOp ? vector.op->cost : 1) / kCheapTiles));
}

}  // namespace

bool RuleAudit::is_borne_out_by(const Result& result) const {
    return kind == RuleKind::kRuntime ? result.status == Status::kError || result.status == Status::kOutOfMemory
                                      : is_failure(result.status);
}

void Audit::consider(const Vector& vector) {
    consider(vector, Work::kOp);
    consider(vector, Work::kTransfer);
}

void Audit::consider(const Vector& vector, Work work) {
    const Vector tensor = vector.tensor();
    const Vector& subject = work == Work::kOp ? vector : tensor;
    const std::vector<Rejection> broken = broken_rules(rules_, subject);
    std::string rule;
    if (!broken.empty()) {
        rule = broken.front().rule;
    } else if (const auto skipped = work == Work::kOp ? worker_.allowance().skip_of(vector) : std::nullopt) {
        rule = fmt::format("{}: {}", skipped->rule, skipped->reason);
    } else {
        return;
    }
    const RuleKind kind = broken.empty() ? RuleKind::kPolicy : broken.front().kind;
    // An op that refuses would hide an upload that did not. A policy is needless only if the op is right as well.
    const bool less_telling = (kind == RuleKind::kRuntime) == (work == Work::kOp);
    const Rank rank{broken.size(), less_telling, cost_class(vector, work), vector_id(subject)};
    auto& best = candidates_.try_emplace(rule, Candidates{kind, {}}).first->second.best;
    best.try_emplace(rank, RuleTrial{vector, work});
    if (best.size() > samples_) {
        best.erase(std::prev(best.end()));
    }
}

RuleAudit Audit::try_rule(const std::string& rule, const Candidates& candidates) {
    RuleAudit audit{rule, candidates.kind};
    std::int64_t judged = 0;
    std::int64_t borne_out = 0;
    for (const auto& [rank, candidate] : candidates.best) {
        RuleTrial& trial = audit.trials.emplace_back(candidate);
        trial.result = worker_.try_vector(trial.vector, trial.work);
        judged += has_verdict(trial.result.status) ? 1 : 0;
        borne_out += audit.is_borne_out_by(trial.result) ? 1 : 0;
        if (trial.result.status == Status::kFail) {
            worker_.close();  // It may have damaged the worker's heap.
        }
    }
    if (judged > 0 && audit.kind == RuleKind::kRuntime) {
        audit.verdict = borne_out == judged ? RuleVerdict::kEnforced : RuleVerdict::kNotEnforced;
    } else if (judged > 0) {
        audit.verdict = borne_out > 0 ? RuleVerdict::kNeeded : RuleVerdict::kNotNeeded;
    }
    return audit;
}

std::vector<RuleAudit> Audit::run(const Teller& tell) {
    std::vector<RuleAudit> audits;
    for (const std::string_view name : rule_names()) {
        if (const auto found = candidates_.extract(std::string(name))) {
            tell("Trying the rule " + found.key());
            audits.push_back(try_rule(found.key(), found.mapped()));
        } else if (!rules_.allowed.contains(name)) {
            const bool policy = std::ranges::count(tensor_policy_rules(), name, &TensorRule::name) > 0;
            audits.push_back({std::string(name), policy ? RuleKind::kPolicy : RuleKind::kRuntime});
        }
    }
    for (const auto& [rule, candidates] : candidates_) {
        tell("Trying the rule " + rule);
        audits.push_back(try_rule(rule, candidates));
    }
    return audits;
}

}  // namespace sweep

#include "results/conditions/rule_book.h"

#include <fmt/core.h>

#include <map>

#include "results/conditions/condition.h"

namespace sweep {
namespace {

// A list serves one thread.
const ConditionList& conditions_of(const Release& release) {
    thread_local std::map<const Release*, ConditionList> lists;
    if (const auto found = lists.find(&release); found != lists.end()) {
        return found->second;
    }
    ConditionList list(ConditionList::Scope::kVector);
    for (const ReleaseRule& rule : release.rules) {
        list.add(rule.where);
    }
    return lists.emplace(&release, std::move(list)).first->second;
}

std::optional<Rejection> check_release(const Release& release, const RuleBook& book, const Vector& vector) {
    for (const std::size_t index : conditions_of(release).holding(vector, {.arch = book.device_arch})) {
        if (const ReleaseRule& rule = release.rules[index]; !book.allowed.contains(rule.rule)) {
            return Rejection{rule.rule, RuleKind::kRuntime,
                             fmt::format("{} (TT-NN {})", rule.reason_for(vector), release.version)};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Rejection> RuleBook::check(const Vector& vector) const {
    const Release& chosen = release();
    const auto release_rules = [&] { return check_release(chosen, *this, vector); };
    std::optional<Rejection> rejection =
        first_broken_rule(vector, chosen.limits(chip), allowed, std::cref(release_rules));
    if (!rejection && worker_level < WorkerLevel::kOperands && worker_level < worker_level_for(vector)) {
        return Rejection{"worker-forms", RuleKind::kPolicy,
                         fmt::format("the worker lacks the extension `{}`, which this call needs",
                                     name_of(worker_level_for(vector)))};
    }
    return rejection;
}

}  // namespace sweep

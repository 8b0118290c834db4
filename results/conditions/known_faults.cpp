#include "results/conditions/known_faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "sweeps/vector/forms.h"

namespace sweep {
namespace {

// Empty where the inputs are not simply drawn from one range.
std::optional<Interval> drawn_range(const Vector& vector) {
    const Stimulus& stimulus = vector.stimulus;
    if (stimulus.kind == Stimulus::Kind::kRecorded) {
        return stimulus.range.value_or(vector.op->inputs);
    }
    return stimulus.covers_dtype() || stimulus.mixes_special_values() ? std::nullopt : stimulus.range;
}

// A recorded call is held to the limit of accuracy, so it meets what the suites found with their stimuli. And it is
// one call whether it spells out a scalar's default or not.
std::vector<Vector> calls_alike(const Vector& vector) {
    std::vector<Vector> alike{vector};
    if (vector.stimulus.kind == Stimulus::Kind::kRecorded) {
        using Kind = Stimulus::Kind;
        for (const Kind kind : {Kind::kDefault, Kind::kExhaustive, Kind::kMagnitudes}) {
            for (const Scalars& params : {vector.params, vector.op->in_effect(vector.params)}) {
                alike.push_back(vector);
                alike.back().stimulus = {kind};
                alike.back().params = params;
            }
        }
    }
    return alike;
}

bool reaches(const Interval& range, const Interval& wrong) {
    return wrong.low <= range.high && range.low <= wrong.high;
}

std::vector<Expectation> faults_met(const Vector& vector, const KnownIssues& known, const RunFacts& run) {
    const std::optional<Interval> range = drawn_range(vector);
    std::vector<Expectation> met;
    for (const Vector& call : calls_alike(vector)) {
        for (Expectation& entry : known.expectations(call, run)) {
            const auto is_reached = [&](const Interval& wrong) { return reaches(*range, wrong); };
            if (!range || !entry.wrong_inputs || std::ranges::any_of(*entry.wrong_inputs, is_reached)) {
                met.push_back(std::move(entry));
            }
        }
    }
    std::ranges::stable_partition(met, &Expectation::is_certain);
    return met;
}

std::string describe_change(const Vector& from, const Vector& to) {
    const Forms before = forms_of(from);
    const Forms after = forms_of(to);
    std::vector<std::string> changes;
    for (std::size_t index = 0; index < factors().size(); ++index) {
        if (const auto factor = static_cast<Factor>(index);
            before.get(factor) != after.get(factor) && factors().at(index).make_plain != nullptr) {
            changes.push_back(
                fmt::format("{} {} in place of {}", factors().at(index).name, after.name(factor), before.name(factor)));
        }
    }
    return fmt::format("{}", fmt::join(changes, ", "));
}

// The calls that have one form fewer come first, then those with two fewer. The table has its rare forms last, and
// those are the easiest for a program to do without. Another dtype changes its results, so that is the last resort.
std::vector<Vector> plainer_calls(const Vector& vector) {
    constexpr std::size_t kMostCalls = 256;
    std::vector<Vector> calls{vector};
    std::unordered_set<VectorId> seen{vector_id(vector)};
    const auto add = [&](Vector call, const FactorRecord& factor) {
        factor.make_plain(call);
        if (seen.insert(vector_id(call)).second) {
            calls.push_back(std::move(call));
        }
    };
    const FactorRecord& dtype = factors().at(static_cast<std::size_t>(Factor::kDtype));
    for (std::size_t next = 0; next < calls.size() && calls.size() < kMostCalls; ++next) {
        for (auto factor = factors().rbegin(); factor != factors().rend(); ++factor) {
            if (factor->make_plain != nullptr && &*factor != &dtype) {
                add(calls[next], *factor);
            }
        }
    }
    for (std::size_t next = 0, count = calls.size(); next < count; ++next) {
        add(calls[next], dtype);
    }
    return {calls.begin() + 1, calls.end()};
}

std::optional<OtherForm> nearest_form(const Vector& vector, const Expectation& fault,
                                      const std::vector<Expectation>& met, const KnownIssues& known,
                                      const RuleBook& book, const RunFacts& run) {
    const auto is_other_old_one = [&](const Expectation& one) {
        return one.label != fault.label && std::ranges::count(met, one.label, &Expectation::label) > 0;
    };
    for (Vector& call : plainer_calls(vector)) {
        // A coarser dtype hides an inaccuracy, and mends nothing.
        const bool hides = fault.wrong_inputs && call.dtype != vector.dtype;
        if (!hides && !book.check(call) && std::ranges::all_of(faults_met(call, known, run), is_other_old_one)) {
            std::string change = describe_change(vector, call);
            return OtherForm{std::move(call), std::move(change)};
        }
    }
    return std::nullopt;
}

// Its ends may be wrong inputs themselves.
std::optional<Interval> widest_safe_part(const Interval& range, const std::vector<Expectation>& met) {
    std::vector<Interval> wrong{{range.high, kInfinity}};
    for (const Expectation& entry : met) {
        if (entry.wrong_inputs) {
            wrong.insert(wrong.end(), entry.wrong_inputs->begin(), entry.wrong_inputs->end());
        }
    }
    std::ranges::sort(wrong, {}, &Interval::low);
    Interval widest{0, 0};
    for (double from = range.low; const Interval& stretch : wrong) {
        if (stretch.low - from > widest.high - widest.low) {
            widest = {from, stretch.low};
        }
        from = std::max(from, stretch.high);
    }
    return widest.low < widest.high ? std::optional(widest) : std::nullopt;
}

}  // namespace

std::vector<KnownFault> known_faults(const Vector& vector, const KnownIssues& known, const RuleBook& book,
                                     const RunFacts& run) {
    const std::vector<Expectation> met = faults_met(vector, known, run);
    const std::optional<Interval> range = drawn_range(vector);
    std::vector<KnownFault> faults;
    for (const Expectation& entry : met) {
        if (std::ranges::count(faults, entry.label, &KnownFault::label) == 0) {
            faults.push_back({entry.label, entry.is_certain, nearest_form(vector, entry, met, known, book, run),
                              range && entry.wrong_inputs ? widest_safe_part(*range, met) : std::nullopt});
        }
    }
    return faults;
}

}  // namespace sweep

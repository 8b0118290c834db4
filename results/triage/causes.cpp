#include "results/triage/causes.h"

#include <set>

#include "results/store/damage_json.h"

namespace sweep::mining {
namespace {

// How far a vector got. A transfer that fails its control is blamed whatever the op did, so it comes before the op.
int reach_of(const Symptom& symptom) {
    constexpr int kPastEveryStage = 3;
    const Stage stage = symptom.stage.value_or(Stage::kOp);
    return symptom.status == Status::kFail ? kPastEveryStage + (stage == Stage::kOp ? 1 : 0) : static_cast<int>(stage);
}

// A message that the runtime throws, or an output of the wrong kind, is no chance look of another fault.
bool names_its_cause(const Symptom& symptom) {
    return (symptom.status == Status::kError && symptom.is_telling()) || symptom.damage == kMismatchPattern;
}

// A wrong stretch of ordinary inputs is an op's inaccuracy, even if `identity` has one too.
bool is_platforms(const Failure& failure) {
    return failure.result.blame == Blame::kPlatform &&
           (failure.symptom.damage != "input-interval" || failure.vector.stimulus.mixes_special_values());
}

// What an op leaves unwritten holds poison in one call and stale values in the next.
Symptom as_values(const Symptom& symptom) {
    return {symptom.status, symptom.stage, symptom.damage == "unwritten" ? "values" : symptom.damage, symptom.message};
}

// The ways to take failures for one cause's, in the order that they are tried. It may have many messages, or statuses.
const std::array<Symptom (*)(const Symptom&), 3> kBlurs{as_values,
                                                        [](const Symptom& one) { return Symptom{one.status}; },
                                                        [](const Symptom& /*one*/) { return Symptom{}; }};

class CauseFinder {
public:
    explicit CauseFinder(const Observations& seen) : seen_(seen), table_(seen.table) {}

    std::vector<Cause> find() {
        const Rows own =
            seen_.failures_among(seen_.failed, [](const Failure& one) { return twin_fails_too(one.result.blame); });
        cover(rows_without(seen_.failed, own), seen_.spared_by(Blame::kPlacement));
        for (const Row row : seen_.failures_among(own, &Failure::is_measurement)) {
            measured_calls_.insert(call_of(seen_.failures.at(row)));
        }
        // A search would only tell which tensors happen to hold the inputs that are known to be wrong.
        const Rows measured = seen_.failures_among(own, [&](const Failure& one) {
            return one.is_measurement() ||
                   (one.symptom.damage.starts_with("input-") && measured_calls_.contains(call_of(one)));
        });
        list_by_op(rows_of_either(measured, cover(rows_without(own, measured), seen_.spared_by(Blame::kOp))));
        return std::move(causes_);
    }

private:
    // Failures that are taken for one cause's until a condition tells them apart.
    using Seed = std::pair<Symptom, Rows>;
    using Call = std::tuple<std::string, DType, DType>;

    static Call call_of(const Failure& one) { return {one.op(), one.vector.dtype, one.vector.result_dtype()}; }

    // The failures with the commonest symptom, unless they have been tried.
    std::optional<Seed> commonest(const Rows& rows, const std::set<Rows>& tried = {}) const {
        for (const auto blur : kBlurs) {
            std::map<Symptom, Rows> groups;
            for (const Row row : rows) {
                groups[blur(seen_.failures.at(row).symptom)].push_back(row);
            }
            std::erase_if(groups, [&](const auto& group) { return tried.contains(group.second); });
            if (!groups.empty()) {
                return largest_of(groups);
            }
        }
        return std::nullopt;
    }

    Rows failing_as(const Symptom& symptom, const Rows& rows) const {
        return seen_.failures_among(rows,
                                    [&](const Failure& one) { return same_symptom(as_values(one.symptom), symptom); });
    }

    // Any failure lies inside a condition that most vectors meet, so that says nothing of its cause.
    bool is_wide(const Rows& matched) const { return matched.size() * 5 > seen_.judged.size() * 4; }

    // Ops that each get their values wrong in a way of their own can always be listed: with a dtype, or with the shape
    // that their few vectors of the run happen to have.
    bool only_lists_ops(const Conjunction& conjunction, const Symptom& symptom, const Rows& failing) const {
        const auto is_of_the_function = [](const Term& term) {
            return std::ranges::any_of(std::array{"op", "composite", "dtype", "stimulus", "scalar", "second_scalar"},
                                       [&](std::string_view fact) { return term.is_about(fact); });
        };
        const Rows of_run = seen_.of_run(failing);
        const std::size_t ops = among_values_of(table_, "op", of_run).texts.size();
        const bool names_ops = std::ranges::count(conjunction, fact_index("op"), &Term::feature) > 0;
        const bool looks_plain =
            symptom.damage == "values" || symptom.damage == "input-interval" || !symptom.is_telling();
        return std::ranges::all_of(conjunction, is_of_the_function) ||
               (names_ops && looks_plain && ops > 1 && of_run.size() <= 2 * ops);
    }

    std::optional<Fit> fit(const Symptom& symptom, Examples examples) const {
        constexpr double kGoodFit = 0.8;
        std::optional<Fit> found = fit_condition(table_, examples, symptom.is_telling(), seen_.run_rows);
        // Other failures speak against a condition only if nothing else marks its edge, and they got past the point
        // where the seed's failed.
        const Rows further =
            seen_.failures_among(rows_without(seen_.failed, examples.failing),
                                 [&](const Failure& one) { return reach_of(one.symptom) > reach_of(symptom); });
        if (found && symptom.status && !further.empty() &&
            is_wide(rows_meeting(table_, found->conjunction, seen_.judged))) {
            examples = {examples.failing, rows_of_either(examples.passing, further),
                        rows_without(examples.others, further), examples.blame};
            found = fit_condition(table_, examples, symptom.is_telling(), seen_.run_rows);
        }
        const Examples inside = examples.meeting(table_, found.value_or(Fit{}).conjunction);
        const bool is_ops_own = twin_fails_too(examples.blame) && !is_platforms(seen_.failures.at(examples.failing[0]));
        if (!found || (is_ops_own && only_lists_ops(found->conjunction, symptom, inside.failing))) {
            return std::nullopt;
        }
        // A fault of some ops looks flaky until they are named, and the search cannot pay for so many names.
        if (const Term ops = among_values_of(table_, "op", inside.failing);
            inside.counts().rate() < kGoodFit &&
            is_rare(rows_meeting(table_, {ops}, inside.passing).size(), inside.failing.size())) {
            std::erase_if(found->conjunction, [](const Term& term) { return term.is_about("op"); });
            found->conjunction.push_back(ops);
        }
        return found;
    }

    // A confirmed condition that still holds comes first, unless the search names more of the failures as exactly.
    std::optional<Cause> explain(const Symptom& symptom, const Examples& examples) const {
        const std::optional<Fit> found = fit(symptom, examples);
        const Examples named = examples.meeting(table_, found.value_or(Fit{}).conjunction);
        const std::size_t failures = named.failing.size();
        const bool is_exact = is_rare(named.passing.size(), failures + named.others.size() + named.passing.size());
        for (const Tested& one : seen_.tested) {
            const std::size_t missed = rows_without(named.failing, one.rows).size();
            const bool names_them = found ? (is_exact ? is_rare(missed, failures) : missed * 2 < failures)
                                          : missed < failures && one.confirmation.status == symptom.status;
            if (names_them && twin_fails_too(one.confirmation.blame) == twin_fails_too(examples.blame) &&
                is_rare(rows_of_both(one.rows, examples.passing).size(), rows_of_both(one.rows, seen_.judged).size())) {
                return Cause{{}, &one};
            }
        }
        return found ? std::optional(Cause{*found}) : std::nullopt;
    }

    // Returns the failures that no cause explains.
    Rows cover(const Rows& failing, const Rows& passing) {
        // Messages can be as many as the failures, and each takes a search.
        constexpr std::size_t kMostSearches = 48;
        Rows open = failing;
        // Where conditions overlap, a failure leaves a cause for one that has its symptom: if its own cause has another
        // symptom, or is a guess while the other is confirmed.
        Rows strays;
        Rows guessed;
        std::set<Rows> tried;
        for (std::optional<Seed> seed; tried.size() < kMostSearches && (seed = commonest(open, tried));) {
            const auto& [symptom, rows] = *seed;
            tried.insert(rows);
            const Rows others = seen_.failures_among(rows_without(open, rows),
                                                     [](const Failure& one) { return !names_its_cause(one.symptom); });
            std::optional<Cause> cause =
                explain(symptom, {names_its_cause(symptom) ? rows_of_either(rows, failing_as(symptom, strays)) : rows,
                                  passing, others, seen_.failures.at(rows[0]).result.blame});
            if (!cause || cause->meeting(table_, rows).empty()) {
                continue;
            }
            cause->matched = cause->meeting(table_, seen_.judged);
            cause->symptom = commonest(cause->meeting(table_, rows)).value().first;
            const Symptom way = is_wide(cause->matched) ? Symptom{symptom.status, symptom.stage} : Symptom{};
            const Rows movable = rows_of_either(strays, cause->tested != nullptr ? guessed : Rows{});
            cause->members = rows_of_either(failing_as(way, cause->meeting(table_, open)),
                                            failing_as(cause->symptom, cause->meeting(table_, movable)));
            for (Cause& earlier : causes_) {
                earlier.members = rows_without(earlier.members, cause->members);
            }
            open = rows_without(open, cause->members);
            strays = rows_without(rows_of_either(strays, cause->members), failing_as(cause->symptom, cause->members));
            guessed = cause->tested != nullptr ? rows_without(guessed, cause->members)
                                               : rows_of_either(guessed, cause->members);
            causes_.push_back(std::move(*cause));
        }
        return open;
    }

    // One cause for each op, whatever the dtype and the scalars, and one for the platform's way with special values.
    // An ordinary vector joins the measurements of its own call, since it has met the same wrong inputs.
    void list_by_op(const Rows& rows) {
        // By op, whether it is measured, status, and any damage beyond the values.
        std::map<std::tuple<std::string, bool, Status, std::string>, Rows> lists;
        for (const Row row : rows) {
            if (const Failure& one = seen_.failures.at(row); one.is_measurement() || !is_platforms(one)) {
                lists[{is_platforms(one) ? "" : one.op(), measured_calls_.contains(call_of(one)), one.result.status,
                       is_beyond_values(one.pattern()) ? one.pattern() : ""}]
                    .push_back(row);
            }
        }
        for (const auto& [key, members] : lists) {
            const bool of_one_op = !std::get<0>(key).empty();
            Cause cause{
                {Conjunction(of_one_op ? 1 : 0, among_values_of(table_, "op", members))}, nullptr, true, members};
            cause.matched = cause.meeting(table_, seen_.judged);
            // A measurement speaks of its own inputs alone, even where no other vector was tried.
            const bool only_measured = seen_.failures_among(members, &Failure::is_measurement) == members;
            for (const std::string_view fact : {"stimulus", "dtype", "output_dtype", "params"}) {
                const Term term = among_values_of(table_, fact, members);
                const Rows narrower = rows_meeting(table_, {term}, cause.matched);
                const bool spares_a_pass = !rows_without(rows_without(cause.matched, narrower), seen_.failed).empty();
                if ((only_measured && (fact == "stimulus" || fact == "dtype")) || (of_one_op && spares_a_pass)) {
                    cause.conjunction.push_back(term);
                    cause.matched = narrower;
                }
            }
            causes_.push_back(std::move(cause));
        }
    }

    const Observations& seen_;
    const FactTable& table_;
    std::set<Call> measured_calls_;
    std::vector<Cause> causes_;
};

}  // namespace

std::vector<Cause> find_causes(const Observations& seen) {
    return CauseFinder(seen).find();
}

}  // namespace sweep::mining

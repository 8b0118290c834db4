#include "results/triage/causes.h"

#include <algorithm>
#include <set>

#include "results/store/damage_json.h"

namespace sweep::mining {
namespace {

// Messages can be as many as the failures, and each takes a search.
constexpr int kMostSearches = 48;

// How far a vector got. A transfer that fails its control is blamed whatever the op did, so it comes before the op.
int reach_of(const Symptom& symptom) {
    constexpr int kPastEveryStage = 3;
    const Stage stage = symptom.stage.value_or(Stage::kOp);
    return symptom.status == Status::kFail ? kPastEveryStage + (stage == Stage::kOp ? 1 : 0) : static_cast<int>(stage);
}

// A wrong stretch of ordinary inputs is an op's inaccuracy, even if `identity` has one too.
bool is_platforms(const Failure& failure) {
    return failure.result.blame == Blame::kPlatform &&
           (failure.symptom.damage != "input-interval" || failure.vector.stimulus.mixes_special_values());
}

// The ways to take failures for one cause's, in the order that they are tried. What an op leaves unwritten holds poison
// in one call and stale values in the next. One cause may also have many messages, or several statuses.
const std::array<Symptom (*)(const Failure&), 3> kBlurs{
    [](const Failure& one) {
        Symptom symptom = one.symptom;
        symptom.damage = symptom.damage == "unwritten" ? "values" : symptom.damage;
        return symptom;
    },
    [](const Failure& one) { return Symptom{one.result.status}; }, [](const Failure& /*one*/) { return Symptom{}; }};

using OpAndDtypes = std::tuple<std::string, DType, DType>;

OpAndDtypes call_of(const Failure& failure) {
    return {failure.op(), failure.vector.dtype, failure.vector.result_dtype()};
}

bool is_nearly_all(std::size_t part, std::size_t whole) {
    return (whole - part) * kRowsForEachMiss <= whole;
}

class CauseFinder {
public:
    explicit CauseFinder(Observations& observations)
        : observations_(observations),
          table_(observations.table()),
          failures_(observations.failures()),
          judged_(observations.judged()),
          op_feature_(table_.feature_of("op")),
          binary_feature_(table_.feature_of("binary")) {
        for (const Row row : judged_) {
            rows_of_op_[op_of(row)].push_back(row);
        }
    }

    std::vector<Cause> find() {
        const auto failed = [&](const auto& holds) { return failures_among(judged_, holds); };
        const Rows spared = failed([](const Failure& one) { return is_spared(one.result, Blame::kPlacement); });
        cover({failed([](const Failure& one) { return !twin_fails_too(one.result.blame); }),
               rows_of_either(observations_.passed(), spared)});
        const Rows measured = failed([](const Failure& one) { return one.is_measurement(); });
        for (const Row row : measured) {
            measured_calls_.insert(call_of(failures_.at(row)));
        }
        // A search would only tell which tensors happen to hold the inputs that are known to be wrong.
        const Rows known = failed([&](const Failure& one) {
            return twin_fails_too(one.result.blame) && one.symptom.damage.starts_with("input-") &&
                   measured_calls_.contains(call_of(one));
        });
        const Rows own = failed([](const Failure& one) { return twin_fails_too(one.result.blame); });
        const Rows left = cover({rows_without(own, rows_of_either(measured, known)), observations_.passed()});
        list_by_op(measured, rows_of_either(left, rows_without(known, measured)));
        return std::move(causes_);
    }

private:
    // Failures that are taken for one cause's until a condition tells them apart.
    struct Seed {
        Symptom symptom;
        Rows rows;
        // The search sees only their ops, and the condition then names those.
        bool is_of_its_ops = false;
    };

    Code op_of(Row row) const { return table_.codes(row)[op_feature_]; }

    template <typename Predicate>
    Rows failures_among(Rows rows, const Predicate& holds) const {
        std::erase_if(rows, [&](Row row) {
            const auto failure = failures_.find(row);
            return failure == failures_.end() || !holds(failure->second);
        });
        return rows;
    }

    bool is_ops_own(const Rows& rows) const {
        const auto blames_op = [](const Failure& one) {
            return twin_fails_too(one.result.blame) && !is_platforms(one);
        };
        return failures_among(rows, blames_op).size() * 2 > rows.size();
    }

    // The commonest symptom among these failures, as `blur` gives it, that has not been tried. TT-NN's binary and unary
    // programs place tensors by different code, so `by_program` keeps their faults of placement apart.
    template <typename Blur>
    std::optional<Seed> commonest(const Rows& rows, const Blur& blur, const std::set<Rows>& tried = {},
                                  bool by_program = false) const {
        std::map<std::pair<Symptom, Code>, Rows> groups;
        for (const Row row : rows) {
            const Failure& one = failures_.at(row);
            const bool is_apart = by_program && one.result.blame == Blame::kPlacement;
            groups[{blur(one), is_apart ? table_.codes(row)[binary_feature_] : 0}].push_back(row);
        }
        std::erase_if(groups, [&](const auto& group) { return tried.contains(group.second); });
        const auto most = std::ranges::max_element(groups, {}, [](const auto& group) { return group.second.size(); });
        return most == groups.end() ? std::nullopt : std::optional(Seed{most->first.first, most->second});
    }

    std::optional<Seed> next_seed(const Rows& open, std::set<Rows>& tried) const {
        for (const auto& blur : kBlurs) {
            if (std::optional<Seed> seed = commonest(open, blur, tried, &blur == kBlurs.data())) {
                tried.insert(seed->rows);
                return seed;
            }
        }
        return std::nullopt;
    }

    // Any failure lies inside a condition that most vectors meet, so that says nothing of its cause.
    bool is_wide(const Rows& matched) const { return matched.size() * 5 > judged_.size() * 4; }

    // Other failures count on neither side, since one cause can end in several ways. They speak against a condition
    // only if nothing else marks its edge, and they got past the point where the seed's failed.
    std::optional<Fit> fit(const Seed& seed, const Examples& all) const {
        Examples examples{seed.rows, all.passing, failures_.at(seed.rows[0]).result.blame};
        if (seed.is_of_its_ops) {
            examples.passing = rows_meeting(table_, {{among_values_of(table_, "op", seed.rows)}}, all.passing);
        }
        std::optional<Fit> found = fit_condition(table_, examples, seed.symptom.is_telling());
        if (found && seed.symptom.status && is_wide(rows_meeting(table_, found->conjunction, judged_))) {
            const auto got_further = [&](const Failure& one) { return reach_of(one.symptom) > reach_of(seed.symptom); };
            if (const Rows further = failures_among(judged_, got_further); !further.empty()) {
                examples.passing = rows_of_either(examples.passing, rows_without(further, seed.rows));
                found = fit_condition(table_, examples, seed.symptom.is_telling());
            }
        }
        return found;
    }

    // The failures that one term alone keeps out, where most of what it keeps out fails. Another program's stay out.
    Rows failing_near_misses(const Conjunction& conjunction, const Examples& all) const {
        constexpr double kLeastFailures = 3;
        const Examples inside = examples_meeting(table_, conjunction, all);
        Rows rows;
        for (std::size_t term = 0; term < conjunction.terms.size(); ++term) {
            const Examples wider = examples_meeting(table_, conjunction.without(term), all);
            const RowCounts kept_out = count_of(wider) - count_of(inside);
            if (kept_out.failing >= kLeastFailures && kept_out.rate() >= kLeastRate &&
                conjunction.terms[term].feature != binary_feature_) {
                rows = rows_of_either(rows, rows_without(wider.failing, inside.failing));
            }
        }
        return rows;
    }

    // A term that only parts one way of failing from another tells how a cause shows, and not where it is. The seed
    // then takes in the failures beyond that term, and has no one symptom.
    std::optional<Fit> grow_and_fit(Seed& seed, const Examples& all) const {
        std::optional<Fit> found = fit(seed, all);
        while (found) {
            const Seed grown{
                {}, rows_of_either(seed.rows, failing_near_misses(found->conjunction, all)), seed.is_of_its_ops};
            std::optional<Fit> wider = grown.rows == seed.rows ? std::nullopt : fit(grown, all);
            if (!wider || rows_meeting(table_, wider->conjunction, grown.rows).size() <=
                              rows_meeting(table_, found->conjunction, grown.rows).size()) {
                break;
            }
            seed = grown;
            found = std::move(wider);
        }
        return found;
    }

    // A confirmed condition that still holds, and that names these failures, or with `most` false any of them.
    const Tested* tested_for(const Rows& rows, bool most, const Examples& all) const {
        const Result& example = failures_.at(rows[0]).result;
        for (const Tested& one : observations_.tested()) {
            const std::size_t named = rows_of_both(one.rows, rows).size();
            const RowCounts inside =
                count_of({rows_of_both(one.rows, all.failing), rows_of_both(one.rows, all.passing)});
            if (twin_fails_too(one.confirmation.blame) == twin_fails_too(example.blame) &&
                (most ? is_nearly_all(named, rows.size()) : named > 0 && one.confirmation.status == example.status) &&
                inside.passing * kRowsForEachMiss <= inside.total()) {
                return &one;
            }
        }
        return nullptr;
    }

    // Otherwise it only lists ops that are each wrong in a way of their own.
    bool tells_more_than_ops(const Conjunction& conjunction) const {
        return std::ranges::any_of(conjunction.terms, [&](const Term& term) {
            return std::ranges::none_of(std::array{"op", "composite", "dtype", "stimulus", "scalar", "second_scalar"},
                                        [&](std::string_view fact) { return speaks_of(table_, term, fact); });
        });
    }

    // The search saw only the seed's ops, so the term that names them is free.
    void name_ops(Conjunction& conjunction, const Rows& failing, const Rows& passing) const {
        std::erase_if(conjunction.terms, [&](const Term& term) { return term.feature == op_feature_; });
        const Conjunction named = conjunction.with(among_values_of(table_, "op", failing));
        if (rows_meeting(table_, named, passing) != rows_meeting(table_, conjunction, passing)) {
            conjunction = named;
        }
    }

    std::optional<Fit> fit_to_its_ops(Seed& seed, const Examples& all) const {
        seed.is_of_its_ops = true;
        std::optional<Fit> found = grow_and_fit(seed, all);
        if (!found || !tells_more_than_ops(found->conjunction)) {
            return std::nullopt;
        }
        const Rows named = rows_meeting(table_, found->conjunction, seed.rows);
        name_ops(found->conjunction, named, all.passing);
        std::ranges::for_each(found->rivals, [&](Conjunction& rival) { name_ops(rival, named, all.passing); });
        return found;
    }

    // A fault of placement is taken for every op's. Only if that fits badly is it taken for that of the ops that fail.
    std::optional<Cause> explain(Seed& seed, const Examples& all) const {
        constexpr double kGoodFit = 0.8;
        const auto rate_of = [&](const std::optional<Fit>& one) {
            return one ? count_of(examples_meeting(table_, one->conjunction, all)).rate() : 0;
        };
        Seed narrow = seed;
        std::optional<Fit> found = is_ops_own(seed.rows) ? std::nullopt : grow_and_fit(seed, all);
        // The search can name one op at little cost by itself.
        const bool has_several_ops = among_values_of(table_, "op", seed.rows).values.size() > 1;
        if (is_ops_own(seed.rows) || (has_several_ops && rate_of(found) < kGoodFit)) {
            std::optional<Fit> other = fit_to_its_ops(narrow, all);
            if (other && (!found || rate_of(other) >= kGoodFit)) {
                seed = std::move(narrow);
                found = std::move(other);
            }
        }
        const Rows named = found ? rows_meeting(table_, found->conjunction, seed.rows) : seed.rows;
        if (const Tested* tested = tested_for(named, found.has_value(), all)) {
            return Cause{{}, tested};
        }
        return found ? std::optional(Cause{*found}) : std::nullopt;
    }

    // The members that have this symptom, and not the cause's own.
    Rows held_for(const Symptom& symptom, const Cause& cause) const {
        return failures_among(cause.members, [&](const Failure& one) {
            return same_symptom(one.symptom, symptom) && !same_symptom(one.symptom, cause.symptom);
        });
    }

    // Returns the failures that no cause explains.
    Rows cover(const Examples& all) {
        const std::size_t first = causes_.size();
        std::set<Rows> tried;
        Rows open = all.failing;
        for (int searches = 0; searches < kMostSearches; ++searches) {
            std::optional<Seed> seed = next_seed(open, tried);
            if (!seed) {
                break;
            }
            // A runtime that throws one message has named the cause itself, also where another condition holds too.
            if (seed->symptom.status == Status::kError && seed->symptom.is_telling()) {
                for (std::size_t index = first; index < causes_.size(); ++index) {
                    seed->rows = rows_of_either(seed->rows, held_for(seed->symptom, causes_[index]));
                }
            }
            std::optional<Cause> cause = explain(*seed, all);
            if (!cause || cause->meeting(table_, open).empty()) {
                continue;
            }
            cause->symptom = commonest(cause->meeting(table_, open), std::mem_fn(&Failure::symptom)).value().symptom;
            cause->matched = cause->meeting(table_, judged_);
            const bool wide = is_wide(cause->matched);
            const Symptom way{wide ? seed->symptom.status : std::nullopt, wide ? seed->symptom.stage : std::nullopt};
            cause->members = failures_among(rows_of_both(cause->matched, open),
                                            [&](const Failure& one) { return same_symptom(way, one.symptom); });
            open = rows_without(open, cause->members);
            // Where conditions overlap, a failure goes to the one whose symptom it has, if that has one.
            for (std::size_t index = first; seed->symptom.status && index < causes_.size(); ++index) {
                const Rows moved = rows_of_both(held_for(cause->symptom, causes_[index]), cause->matched);
                causes_[index].members = rows_without(causes_[index].members, moved);
                cause->members = rows_of_either(cause->members, moved);
            }
            causes_.push_back(std::move(*cause));
        }
        return open;
    }

    // One cause for each op, whatever the dtype and the scalars, and one for the platform's way with special values.
    // An ordinary vector joins the measurements of its own call, since it has met the same wrong inputs.
    void list_by_op(const Rows& measured, const Rows& ordinary) {
        // By op, whether it is measured, status, and any damage beyond the values.
        std::map<std::tuple<std::string, bool, Status, std::string>, Rows> lists;
        for (const Rows* rows : {&measured, &ordinary}) {
            for (const Row row : *rows) {
                const Failure& one = failures_.at(row);
                if (rows == &ordinary && is_platforms(one)) {
                    continue;
                }
                lists[{is_platforms(one) ? "" : one.op(), measured_calls_.contains(call_of(one)), one.result.status,
                       is_beyond_values(one.pattern()) ? one.pattern() : ""}]
                    .push_back(row);
            }
        }
        for (auto& [key, rows] : lists) {
            std::ranges::sort(rows);
            causes_.push_back(list_calls(rows, !std::get<0>(key).empty()));
        }
    }

    Cause list_calls(const Rows& members, bool of_one_op) const {
        Cause cause{{}, nullptr, true, members};
        cause.matched = of_one_op ? rows_of_op_.at(op_of(members[0])) : judged_;
        cause.conjunction.terms.assign(of_one_op ? 1 : 0, among_values_of(table_, "op", members));
        const auto passes = [&](const Rows& rows) {
            return std::ranges::count_if(rows, [&](Row row) { return !failures_.contains(row); });
        };
        const bool only_measured =
            failures_among(members, [](const Failure& one) { return one.is_measurement(); }) == members;
        for (const std::string_view fact : {"stimulus", "dtype", "output_dtype", "params"}) {
            const Term term = among_values_of(table_, fact, members);
            const Rows narrower = rows_meeting(table_, {{term}}, cause.matched);
            // A measurement speaks of its own inputs alone, even where no other vector was tried.
            const bool limits_claim = only_measured && (fact == "stimulus" || fact == "dtype");
            if (limits_claim || (of_one_op && passes(narrower) < passes(cause.matched))) {
                cause.conjunction.terms.push_back(term);
                cause.matched = narrower;
            }
        }
        return cause;
    }

    const Observations& observations_;
    const FactTable& table_;
    const std::map<Row, Failure>& failures_;
    const Rows judged_;
    const std::size_t op_feature_;
    const std::size_t binary_feature_;
    std::map<Code, Rows> rows_of_op_;
    std::set<OpAndDtypes> measured_calls_;
    std::vector<Cause> causes_;
};

}  // namespace

bool is_spared(const Result& result, std::optional<Blame> blame) {
    // An output that equals its twin's was placed rightly, however wrong both are.
    return result.status == Status::kPass ||
           (!twin_fails_too(blame) && result.status == Status::kFail && twin_fails_too(result.blame));
}

std::vector<Cause> find_causes(Observations& observations) {
    return CauseFinder(observations).find();
}

}  // namespace sweep::mining

#include "harness/investigate/experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "harness/investigate/refutation.h"
#include "harness/investigate/shrink.h"
#include "harness/investigate/variations.h"
#include "kernels/ops/catalogue.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

using mining::Row;
using mining::Rows;

// The right predictions that confirm a condition, on each side of it.
constexpr std::size_t kEnoughPredictions = 12;
// Past this many, a form that has not been tried or a rival that is left holds up no confirmation.
constexpr std::size_t kPlentyOfPredictions = 48;
// A failure that so many probes in a row do not bring back is beyond an experiment.
constexpr int kMostPassesInARow = 30;
// Of the run's vectors that meet the condition and pass, so many are followed up.
constexpr std::size_t kMostExceptions = 4;
// The rest of an experiment's calls are kept for twins and controls.
constexpr std::int64_t kMostProbes = kCallsForOneCause - 10;

class Experiment {
public:
    Experiment(Database& database, const Run& run, Worker& worker, const ExperimentPlan& plan)
        : database_(database),
          run_(run),
          worker_(worker),
          plan_(plan),
          observations_(database, run),
          origin_(std::ranges::find(observations_.failures(), plan.group.example,
                                    [](const auto& entry) { return entry.second.id; })
                      ->first),
          first_call_(worker.allowance().calls_made()),
          // A later experiment on the same failure draws other vectors.
          random_(Random(run.seed).fork(observations_.judged().size())) {
        SQLite::Statement known(database,
                                fmt::format("SELECT id FROM vectors WHERE key IN (SELECT vector_key FROM results "
                                            "WHERE run = {0} UNION SELECT vector_key FROM probes WHERE run = {0})",
                                            run.number));
        while (known.executeStep()) {
            used_.insert(known.getColumn(0).getString());
        }
    }

    bool run() {
        refit();
        if (cause_ != nullptr) {
            exceptions_ = record_so_far().passed;
            random_.shuffle(exceptions_);
            exceptions_.resize(std::min(exceptions_.size(), kMostExceptions));
        }
        add_candidates(plainest());
        refit();
        std::optional<Row> surprise;
        while (cause_ == nullptr || cause_->tested == nullptr) {
            const std::optional<Row> row = choose(std::exchange(surprise, std::nullopt));
            if (!row || !may_go_on()) {
                return confirm(!row);
            }
            // One that changes the condition needs no second look.
            const std::string before = condition_;
            if (!try_candidate(*row)) {
                refit();
                surprise = cause_ != nullptr && condition_ == before ? row : std::nullopt;
            }
        }
        return true;
    }

private:
    const Failure& origin() const { return observations_.failures().at(origin_); }

    bool may_go_on() {
        return worker_.allowance().calls_made() - first_call_ < kMostProbes && Clock::now() < plan_.deadline &&
               passes_in_a_row_ < kMostPassesInARow && worker_.allowance().has_calls();
    }

    bool strikes(const Result& result) const {
        return is_failure(result.status) && twin_fails_too(result.blame) == twin_fails_too(origin().result.blame);
    }

    void record(Row row, const Vector& vector, const Result& result) {
        passes_in_a_row_ = strikes(result) ? 0 : passes_in_a_row_ + 1;
        observations_.observe(row, vector, result);
        if (has_verdict(result.status) && !result.weak) {
            WriteTransaction transaction(database_);
            store_probe(database_, run_.number, {vector, result, ProbeRole::kProbe, origin().key});
            transaction.commit();
        }
    }

    Vector plainest() {
        const auto fails = [&](const Vector& vector) {
            if (!may_go_on() || worker_.allowance().rejection_of(vector)) {
                return false;
            }
            plan_.on_probe();
            const Result result = worker_.try_within_budget(vector);
            if (used_.insert(id_text(vector_id(vector))).second) {
                record(observations_.add(vector), vector, result);
            }
            // A hang is dear, so any other way in which its cause fails is a better start.
            return strikes(result) &&
                   (origin().result.status == Status::kTimeout || same_symptom(symptom_of(result), origin().symptom));
        };
        return shrink_steps(origin().vector, toward_twin(), worker_.allowance().rules().chip, fails).back();
    }

    // Ops that share a fault of placement add little to each other, and each needs a kernel of its own.
    std::vector<const UnaryOp*> other_ops() {
        const std::size_t most = twin_fails_too(origin().result.blame) ? 24 : 4;
        std::vector<const UnaryOp*> ops{&find_op("neg"), &find_op("exp")};
        for (const std::string& name : plan_.group.ops) {
            const UnaryOp* op = look_up_op(name);
            const bool has_hung = std::ranges::any_of(observations_.failures(), [&](const auto& entry) {
                return entry.second.vector.op == op && entry.second.result.status == Status::kTimeout;
            });
            if (op != nullptr && op->origin == Origin::kCatalogue && !has_hung && ops.size() < most) {
                ops.push_back(op);
            }
        }
        const mining::Term excepted = among_values_of(observations_.table(), "op", exceptions_);
        for (const std::size_t value : excepted.values) {
            const UnaryOp* op = look_up_op(observations_.table().features()[excepted.feature].texts[value]);
            if (op != nullptr && op->origin == Origin::kCatalogue && std::ranges::count(ops, op) == 0) {
                ops.push_back(op);
            }
        }
        return ops;
    }

    void add_candidates(const Vector& start) {
        for (const Vector& vector :
             variations_of(start, plan_.tensors, other_ops(), worker_.allowance().rules().chip, random_)) {
            if (!worker_.allowance().rejection_of(vector) && used_.insert(id_text(vector_id(vector))).second) {
                candidates_[observations_.add(vector)] = {vector, forms_of(vector),
                                                          count_foreign_traits(vector, start)};
            }
        }
    }

    void refit() {
        refutation_.reset();
        causes_ = mining::find_causes(observations_);
        const auto own = std::ranges::find_if(
            causes_, [&](const mining::Cause& cause) { return std::ranges::binary_search(cause.members, origin_); });
        cause_ = own == causes_.end() ? nullptr : &*own;
        refutation_.emplace(observations_, causes_, cause_ == nullptr ? no_cause_ : *cause_, candidates_);
        std::string condition = cause_ == nullptr ? "" : to_sql(observations_.table(), cause_->conjunction);
        if (std::exchange(condition_, condition) != condition) {
            predicted_.clear();
        }
    }

    // What became of the calls that were drawn after the condition was fitted.
    struct Record {
        std::size_t failures = 0;
        std::size_t passes = 0;
        std::size_t misses = 0;
        // Over the run and all its probes: the vectors that meet the condition, and those of them that passed.
        std::size_t matched = 0;
        Rows passed{};

        bool is_too_wide() const { return passed.size() * mining::kRowsForEachMiss > matched; }
        bool is_good() const { return misses * mining::kRowsForEachMiss <= failures + passes && !is_too_wide(); }
    };

    bool is_inside(Row row) { return !cause_->meeting(observations_.table(), {row}).empty(); }

    // A failure outside the condition is a miss if it looks like one of the cause's, and no other cause explains it.
    bool is_missed(Row row, const Failure& failure) const {
        const auto has_it = [&](const mining::Cause& cause) { return std::ranges::binary_search(cause.members, row); };
        const auto looks_so = [&](Row member) {
            return same_symptom(observations_.failures().at(member).symptom, failure.symptom);
        };
        return strikes(failure.result) && std::ranges::none_of(causes_, has_it) &&
               std::ranges::any_of(cause_->members, looks_so);
    }

    Record record_so_far() {
        const Rows matched = cause_->meeting(observations_.table(), observations_.judged());
        const auto is_spared = [&](Row row) {
            const auto failure = observations_.failures().find(row);
            return failure == observations_.failures().end() ||
                   mining::is_spared(failure->second.result, origin().result.blame);
        };
        Record record{.matched = matched.size()};
        std::ranges::copy_if(matched, std::back_inserter(record.passed), is_spared);
        for (const Row row : predicted_) {
            const auto failure = observations_.failures().find(row);
            if (is_spared(row)) {
                ++(is_inside(row) ? record.misses : record.passes);
            } else if (is_inside(row)) {
                record.failures += strikes(failure->second.result) ? 1 : 0;
            } else {
                record.misses += is_missed(row, failure->second) ? 1 : 0;
            }
        }
        return record;
    }

    // Empty once nothing is left that could refute the condition.
    std::optional<Row> choose(std::optional<Row> surprise) {
        if (cause_ == nullptr) {
            return refutation_->neighbour_of(random_.one_in(2) ? origin_ : latest_failure_.value_or(origin_), random_);
        }
        const Record record = record_so_far();
        std::optional<Row> row = surprise ? refutation_->neighbour_of(*surprise, random_) : std::nullopt;
        for (; !row && !exceptions_.empty(); exceptions_.pop_back()) {
            row = is_inside(exceptions_.back()) ? refutation_->neighbour_of(exceptions_.back(), random_) : std::nullopt;
        }
        // It lacks a term, and only calls on both sides of that term's edge can show which.
        if (!row && record.is_too_wide()) {
            row = random_.one_in(2) ? refutation_->neighbour_of(random_.pick(record.passed), random_)
                                    : refutation_->inside(false, random_);
        }
        if (predicted_.size() < kPlentyOfPredictions) {
            row = row ? row : refutation_->other_name(random_);
            row = row || predicted_.size() % 3 != 0 ? row : refutation_->disputed(random_);
        }
        const bool wants_pass = record.passes < kEnoughPredictions || !record.is_good();
        const bool wants_failure = record.failures < kEnoughPredictions || !record.is_good();
        if (!row && wants_pass && (record.passes < record.failures || !wants_failure)) {
            row = refutation_->near_miss(random_);
        }
        row = row || !wants_failure ? row : refutation_->inside(false, random_);
        if (predicted_.size() < kPlentyOfPredictions) {
            row = row ? row : refutation_->inside(true, random_);
            row = row ? row : refutation_->disputed(random_);
        }
        return row;
    }

    // Returns whether the condition foresaw the result.
    bool try_candidate(Row row) {
        const Vector vector = candidates_.at(row).vector;
        const bool should_fail = cause_ != nullptr && is_inside(row);
        plan_.on_probe();
        Result result = worker_.try_within_budget(vector);
        // What an earlier call left behind can make a sound vector fail.
        if (cause_ != nullptr && !should_fail && strikes(result) && result.status != Status::kTimeout &&
            !has_failed_afresh_) {
            const Result again = worker_.try_afresh({vector});
            has_failed_afresh_ = strikes(again) && !has_passed_afresh_;
            has_passed_afresh_ |= again.status == Status::kPass;
            result = again;
        }
        record(row, vector, result);
        candidates_.erase(row);
        latest_failure_ = strikes(result) ? row : latest_failure_;
        if (!has_verdict(result.status) || result.weak) {
            return true;
        }
        predicted_.push_back(row);
        return should_fail ? !mining::is_spared(result, origin().result.blame) : cause_ != nullptr && !strikes(result);
    }

    bool confirm(bool has_tried_all) {
        if (cause_ == nullptr || !has_tried_all) {
            return false;
        }
        const Record record = record_so_far();
        if (record.failures < kEnoughPredictions || !record.is_good() ||
            (record.passes < kEnoughPredictions && !cause_->conjunction.terms.empty())) {
            return false;
        }
        const std::string misses = record.misses == 0 ? "" : fmt::format(", and was wrong about {}", record.misses);
        WriteTransaction transaction(database_);
        store_confirmation(
            database_, run_.number, origin().key,
            {put_in_words(observations_.table(), cause_->conjunction, observations_.judged()),
             fmt::format("it predicted {} failures and {} passes among new calls that were chosen to refute it{}",
                         record.failures, record.passes, misses)});
        transaction.commit();
        return true;
    }

    Database& database_;
    const Run& run_;
    Worker& worker_;
    const ExperimentPlan& plan_;
    mining::Observations observations_;
    const Row origin_;
    const std::int64_t first_call_;
    Random random_;
    // The ids of the vectors that have a result or a row.
    std::unordered_set<std::string> used_;
    Candidates candidates_;

    std::vector<mining::Cause> causes_;
    // The origin's, among those. Until it has one, every vector is worth trying.
    const mining::Cause* cause_ = nullptr;
    const mining::Cause no_cause_{};
    std::optional<Refutation> refutation_;
    std::string condition_;
    // The probes since the condition last changed.
    Rows predicted_;
    // Passes that meet the condition. Among many failures they may be chance, or the only sign of a term that it lacks.
    Rows exceptions_;
    std::optional<Row> latest_failure_;
    int passes_in_a_row_ = 0;
    // A new process takes seconds. Once an unforeseen failure has come back in one, and none has not, they are trusted.
    bool has_failed_afresh_ = false;
    bool has_passed_afresh_ = false;
};

}  // namespace

bool run_experiment(Database& database, const Run& run, Worker& worker, const ExperimentPlan& plan) {
    return Experiment(database, run, worker, plan).run();
}

}  // namespace sweep

#include "harness/investigate/experiment.h"

#include <fmt/format.h>

#include <set>

#include "harness/investigate/refutation.h"
#include "harness/investigate/shrink.h"
#include "harness/investigate/variations.h"

namespace sweep {
namespace {

using mining::Row;

class Experiment {
public:
    Experiment(Database& database, const Run& run, Worker& worker, const FailureGroup& group,
               const std::function<bool()>& may_probe)
        : database_(database), run_(run), worker_(worker), group_(group), may_probe_(may_probe) {
        SQLite::Statement known(database,
                                fmt::format("SELECT id FROM vectors WHERE key IN (SELECT vector_key FROM results "
                                            "WHERE run = {0} UNION SELECT vector_key FROM probes WHERE run = {0})",
                                            run.number));
        while (known.executeStep()) {
            used_.insert(known.getColumn(0).getString());
        }
    }

    bool run() {
        const Allowance& allowance = worker_.allowance();
        // A later experiment on the same failure draws other vectors.
        Random random = Random(run_.seed).fork(seen_.judged.size());
        const Vector start = plainest();
        std::map<Row, Vector> candidates;
        mining::Rows untried;
        for (const Vector& vector : variations_of(start, group_, allowance.rules().chip, random)) {
            if (!allowance.rejection_of(vector) && is_new(vector)) {
                candidates[untried.emplace_back(seen_.add(vector))] = vector;
            }
        }
        Refutation refutation(seen_, origin_row_, seen_.add(start), untried);
        while (refutation.cause() == nullptr || refutation.cause()->tested == nullptr) {
            const std::optional<Row> row = refutation.choose(random);
            if (!row || !may_go_on()) {
                return !row && confirm(refutation);
            }
            const Vector& vector = candidates.at(*row);
            if (record(*row, vector,
                       probe(vector, refutation.cause() != nullptr && !refutation.expects_failure(*row)))) {
                refutation.learn(*row);
            }
        }
        return true;
    }

private:
    bool is_new(const Vector& vector) { return used_.insert(id_text(vector_id(vector))).second; }

    bool may_go_on() {
        // A failure that so many probes in a row do not bring back is beyond an experiment.
        constexpr int kMostPassesInARow = 30;
        // The rest of an experiment's calls are kept for twins and controls.
        constexpr std::int64_t kMostProbes = kCallsForOneCause - 10;
        return worker_.allowance().calls_made() - first_call_ < kMostProbes && passes_in_a_row_ < kMostPassesInARow &&
               worker_.allowance().has_calls() && may_probe_();
    }

    bool strikes(const Result& result) const {
        return is_failure(result.status) && twin_fails_too(result.blame) == twin_fails_too(origin_.result.blame);
    }

    // Returns whether the result says anything.
    bool record(Row row, const Vector& vector, const Result& result) {
        passes_in_a_row_ = strikes(result) ? 0 : passes_in_a_row_ + 1;
        if (!seen_.observe(row, vector, result)) {
            return false;
        }
        WriteTransaction transaction(database_);
        store_probe(database_, run_.number, {vector, result, ProbeRole::kProbe, origin_.key});
        transaction.commit();
        return true;
    }

    Vector plainest() {
        const auto fails = [&](const Vector& vector) {
            if (worker_.allowance().rejection_of(vector) || !may_go_on()) {
                return false;
            }
            const Result result = worker_.try_within_budget(vector);
            if (is_new(vector)) {
                record(seen_.add(vector), vector, result);
            }
            // A hang is dear, so any other way in which its cause fails is a better start.
            return strikes(result) &&
                   (origin_.result.status == Status::kTimeout || same_symptom(symptom_of(result), origin_.symptom));
        };
        return shrink_steps(origin_.vector, toward_twin(), worker_.allowance().rules().chip, fails).back();
    }

    // What an earlier call left behind can make a sound vector fail, so one that should pass is tried afresh too.
    Result probe(const Vector& vector, bool should_pass) {
        Result result = worker_.try_within_budget(vector);
        if (should_pass && strikes(result) && result.status != Status::kTimeout && !trusts_failures_) {
            result = worker_.try_afresh({vector});
            trusts_failures_ = strikes(result) && !has_passed_afresh_;
            has_passed_afresh_ |= result.status == Status::kPass;
        }
        return result;
    }

    bool confirm(const Refutation& refutation) {
        const std::optional<std::string> evidence = refutation.evidence();
        if (evidence) {
            WriteTransaction transaction(database_);
            store_confirmation(database_, run_.number, origin_.key,
                               {put_in_words(seen_.table, refutation.cause()->conjunction, seen_.judged), *evidence});
            transaction.commit();
        }
        return evidence.has_value();
    }

    Database& database_;
    const Run& run_;
    Worker& worker_;
    const FailureGroup& group_;
    const std::function<bool()>& may_probe_;
    mining::Observations seen_{database_, run_};
    const Row origin_row_ =
        seen_.failures_among(seen_.failed, [this](const Failure& one) { return one.id == group_.example; }).at(0);
    const Failure& origin_ = seen_.failures.at(origin_row_);
    const std::int64_t first_call_ = worker_.allowance().calls_made();
    // The ids of the vectors that have a result or a row.
    std::set<std::string> used_;
    int passes_in_a_row_ = 0;
    // A new process takes seconds. Once an unforeseen failure has come back in one, and none has not, they are trusted.
    bool trusts_failures_ = false;
    bool has_passed_afresh_ = false;
};

}  // namespace

bool run_experiment(Database& database, const Run& run, Worker& worker, const FailureGroup& group,
                    const std::function<bool()>& may_probe) {
    return Experiment(database, run, worker, group, may_probe).run();
}

}  // namespace sweep

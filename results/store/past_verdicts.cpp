#include "results/store/past_verdicts.h"

#include <algorithm>

#include "results/store/binding.h"
#include "results/store/series.h"

namespace sweep {

PastVerdicts::PastVerdicts(Database& database, const Run& like, std::int64_t before)
    : query_(database, "SELECT status, unstable, expected IS NOT NULL FROM results WHERE run = ? AND vector_key = ?") {
    SQLite::Statement last_key(database, "SELECT max(vector_key) FROM results WHERE run = ?");
    for (Run& run : series_of(database, like)) {
        if (run.number < before) {
            last_key.bind(1, run.number);
            last_key.executeStep();
            runs_.push_back({std::move(run), last_key.getColumn(0).getInt64()});
            last_key.reset();
        }
    }
    std::ranges::reverse(runs_);
}

std::vector<PastVerdict> PastVerdicts::recent(VectorKey key, std::size_t runs) {
    std::vector<PastVerdict> verdicts;
    for (const PastRun& past : std::span(runs_).first(std::min(runs, runs_.size()))) {
        if (const std::optional<PastVerdict> verdict = verdict_in(past, key)) {
            verdicts.push_back(*verdict);
        }
    }
    return verdicts;
}

std::optional<PastVerdict> PastVerdicts::latest(VectorKey key) {
    for (const PastRun& past : runs_) {
        if (const std::optional<PastVerdict> verdict = verdict_in(past, key)) {
            return verdict;
        }
    }
    return std::nullopt;
}

std::optional<PastVerdict> PastVerdicts::verdict_in(const PastRun& past, VectorKey key) {
    if (key > past.last_key) {
        return std::nullopt;
    }
    query_.bind(1, past.run.number);
    query_.bind(2, key);
    Status status = Status::kNotRun;
    PastVerdict verdict{.run = &past.run};
    if (query_.executeStep()) {
        read_row(query_, status, verdict.unstable, verdict.expected);
    }
    query_.reset();
    verdict.failed = is_failure(status);
    return has_verdict(status) ? std::optional(verdict) : std::nullopt;
}

}  // namespace sweep

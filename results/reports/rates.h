// Pass rates: a run's results, counted.
#pragma once

#include <array>
#include <map>
#include <string>

#include "results/reports/unjudged.h"
#include "results/store/result.h"
#include "results/store/runs.h"

namespace sweep {

struct Counts {
    std::array<std::int64_t, kNames<Status>.size()> by_status{};
    // Failures and unstable passes that no expected failure excuses.
    std::int64_t red = 0;
    std::int64_t unstable = 0;
    std::int64_t weak = 0;

    std::int64_t of(Status status) const { return by_status.at(static_cast<std::size_t>(status)); }
    std::int64_t total() const;
    std::int64_t passed() const { return of(Status::kPass); }
    // The pass rate's denominator.
    std::int64_t judged() const { return total() - of(Status::kInvalid) - of(Status::kNotRun); }
    std::int64_t failed() const { return judged() - passed(); }
    void add(const Result& result);
};

// How many results have each text.
using Tally = std::map<std::string, std::int64_t>;

// At most `most` texts, and then one entry for all the others.
std::vector<std::pair<std::string, std::int64_t>> commonest_first(const Tally& tally, std::size_t most);

struct RateQuery {
    // A column of `facts`.
    std::string by = "op";
    // A user's condition; empty for every result.
    std::string where{};
};

struct Rates {
    RateQuery query{};
    Counts counts{};
    // In SQL's order of the values. NULL is "none".
    std::vector<std::pair<std::string, Counts>> groups{};
    std::vector<Unjudged> unjudged{};
    Tally runtime_rules{};
    Tally policy_rules{};
    // These two have their numbers masked where texts differ in nothing else.
    Tally not_run_reasons{};
    Tally warnings{};
    // By the entry of the known-issues file.
    Tally expected_failures{};
    Tally unexpected_passes{};
};

// Throws InputError for an unknown column or a bad condition.
Rates count_rates(Database& database, std::int64_t run, const RateQuery& query = {});

// "8,192"
std::string with_commas(std::int64_t count);
// "99.9%". Only a whole rate reads 100.0%, and only an empty one 0.0%. "-" if nothing was judged.
std::string format_rate(std::int64_t passed, std::int64_t judged);

}  // namespace sweep

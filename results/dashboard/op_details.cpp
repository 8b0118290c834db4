#include "results/dashboard/op_details.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "kernels/ops/op.h"
#include "results/store/binding.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// A value goes to the first bin whose bound it does not exceed. The last bin is for results without the figure.
struct Bin {
    std::string_view name;
    double bound;
};

// PCC is binned by its negative, so that both charts have their best on the left.
constexpr auto kPccBins = std::to_array<Bin>({{"≥0.99999", -0.99999},
                                              {"≥0.9999", -0.9999},
                                              {"≥0.999", -0.999},
                                              {"≥0.99", -0.99},
                                              {"≥0.9", -0.9},
                                              {"≥0.5", -0.5},
                                              {"<0.5", kInfinity},
                                              {"none", kInfinity}});
constexpr auto kUlpBins = std::to_array<Bin>({{"0", 0},
                                              {"≤0.5", 0.5},
                                              {"≤1", 1},
                                              {"≤4", 4},
                                              {"≤16", 16},
                                              {"≤256", 256},
                                              {"≤65,536", 65'536},
                                              {"more", kInfinity},
                                              {"none", kInfinity}});

class Histogram {
public:
    explicit Histogram(std::span<const Bin> bins) : bins_(bins), rates_(bins.size()) {}

    void add(std::optional<double> value, Status status) {
        const auto bin = std::find_if(bins_.begin(), bins_.end() - 1,
                                      [&](const Bin& other) { return value && *value <= other.bound; });
        rates_.at(bin - bins_.begin()).add(status);
    }

    Json json() const {
        Json bins;
        for (std::size_t index = 0; index < bins_.size(); ++index) {
            const Rate& rate = rates_[index];
            bins.push_back(
                {{"name", bins_[index].name}, {"passed", rate.passed}, {"failed", rate.judged - rate.passed}});
        }
        return bins;
    }

private:
    std::span<const Bin> bins_;
    std::vector<Rate> rates_;
};

struct Cell {
    Rate rate{};
    std::int64_t unjudged = 0;
    std::int64_t not_run = 0;
};

struct BrokenRule {
    std::int64_t count = 0;
    std::string example{};
};

struct OpTally {
    std::map<std::pair<std::string, std::string>, Cell> cells{};
    Histogram pcc{kPccBins};
    Histogram ulp{kUlpBins};
    std::map<std::string, BrokenRule> rules{};

    void add(const std::pair<std::string, std::string>& place, const Result& result) {
        Cell& cell = cells[place];
        cell.rate.add(result.status);
        cell.unjudged += has_verdict(result.status) ? 0 : 1;
        cell.not_run += result.status == Status::kNotRun ? 1 : 0;
        pcc.add(result.pcc ? std::optional(-*result.pcc) : std::nullopt, result.status);
        ulp.add(result.max_ulp_error, result.status);
        if (result.status == Status::kInvalid) {
            BrokenRule& rule =
                rules[result.rule_kind.empty() ? result.rule : fmt::format("{} ({})", result.rule, result.rule_kind)];
            if (rule.count++ == 0 && !result.message.empty()) {
                rule.example = "For example: " + result.message;
            }
        }
    }

    Json json() const {
        Json details{{"cells", Json::array()}, {"pcc", pcc.json()}, {"ulp", ulp.json()}, {"invalid", Json::array()}};
        for (const auto& [place, cell] : cells) {
            details["cells"].push_back({{"memory", place.first},
                                        {"format", place.second},
                                        {"passed", cell.rate.passed},
                                        {"judged", cell.rate.judged},
                                        {"unjudged", cell.unjudged},
                                        {"not_run", cell.not_run}});
        }
        for (const auto& [name, rule] : rules) {
            details["invalid"].push_back({name, rule.count, rule.example});
        }
        return details;
    }
};

// Null unless the text has the form of Result::error_curve, which an import need not keep to.
Json parse_curve(const std::string& text) {
    const auto is_stretch = [](const Json& stretch) {
        return stretch.is_array() && stretch.size() == 5 && stretch[0].is_number() && stretch[1].is_number() &&
               stretch[4].is_number() && std::all_of(stretch.begin(), stretch.end(), [](const Json& value) {
                   return value.is_number() || value.is_null();
               });
    };
    try {
        Json curve = parse_json(text);
        return curve.is_array() && std::all_of(curve.begin(), curve.end(), is_stretch) ? curve : Json();
    } catch (const InputError&) {
        return {};
    }
}

// Failures first. An op has a curve for each of its exhaustive vectors, and a page has room for a few.
void add_curves(Database& database, const History& history, Json& details) {
    constexpr std::size_t kMostCurves = 4;
    std::vector<std::int64_t> runs;
    runs.reserve(history.curve_runs.size());
    for (const auto& [op, run] : history.curve_runs) {
        runs.push_back(run);
    }
    SQLite::Statement rows(
        database, fmt::format("SELECT run, op, error_curve, dtype || ' ' || layout || ', ' || memory || "
                              "iif(params = '{{}}', '', ', with ' || params) FROM facts WHERE run IN ({}) AND "
                              "error_curve IS NOT NULL ORDER BY status = 'pass', NOT default_params, vector_key",
                              fmt::join(runs, ", ")));
    while (rows.executeStep()) {
        const std::int64_t run = rows.getColumn(0).getInt64();
        const std::string op = rows.getColumn(1).getString();
        if (!details.contains(op) || history.curve_runs.at(op) != run || details[op]["curves"].size() == kMostCurves) {
            continue;
        }
        if (Json curve = parse_curve(rows.getColumn(2).getString()); !curve.empty()) {
            details[op]["curves"].push_back(
                {{"run", run}, {"description", rows.getColumn(3).getString()}, {"stretches", std::move(curve)}});
        }
    }
}

}  // namespace

Json op_details(Database& database, const Run& run, const History& history) {
    SQLite::Statement rows(database, fmt::format("SELECT op, {}, status, pcc, max_ulp_error, rule, rule_kind, "
                                                 "iif(status = 'invalid', message, NULL) FROM facts WHERE run = {}",
                                                 kHeatMapCell, run.number));
    std::map<std::string, OpTally> tallies;
    std::string op;
    std::pair<std::string, std::string> place;
    for (Result result; rows.executeStep();) {
        read_row(rows, op, place.first, place.second, result.status, result.pcc, result.max_ulp_error, result.rule,
                 result.rule_kind, result.message);
        tallies[op].add(place, result);
    }
    Json details = Json::object();
    for (const auto& [name, tally] : tallies) {
        details[name] = tally.json();
        details[name]["curves"] = Json::array();
    }
    add_curves(database, history, details);
    return details;
}

}  // namespace sweep

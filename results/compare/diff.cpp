#include "results/compare/diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/compare/growth.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates.h"
#include "results/store/binding.h"
#include "results/store/damage_json.h"
#include "results/store/past_verdicts.h"
#include "results/store/series.h"
#include "results/store/symptom.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// How many runs before the base are asked whether a vector is flaky.
constexpr std::size_t kHistoryRuns = 8;
// A regression and its fix are two changes of verdict.
constexpr int kFlakyFlips = 3;

constexpr Growth kWarmUsGrowth{2, 100};

// Reads one run in the order of its keys, with only the fields that are compared.
class Cursor {
public:
    Cursor(Database& database, std::int64_t run)
        : query_(database,
                 "SELECT vector_key, status, stage, message, damage, expected, unstable, pcc, max_abs_error, "
                 "max_ulp_error, warm_op_us, blame, lost, accuracy, output_hash, output_key, instructions_per_tile "
                 "FROM facts WHERE run = ? ORDER BY vector_key") {
        query_.bind(1, run);
        advance();
    }

    void advance() {
        key = kEnd;
        if (query_.executeStep()) {
            int index = 0;
            const auto read = [&](auto&... fields) { (read_value(query_.getColumn(index++), fields), ...); };
            read(key, result.status, result.stage, result.message, result.damage, result.expected, result.unstable,
                 result.pcc, result.max_abs_error, result.max_ulp_error, result.warm_op_us, result.blame, result.lost,
                 result.accuracy, result.output_hash, result.output_key, result.instructions_per_tile);
        }
    }

    static constexpr VectorKey kEnd = std::numeric_limits<VectorKey>::max();
    VectorKey key = kEnd;
    Result result;

private:
    SQLite::Statement query_;
};

std::string reason_of(const Result& result) {
    const std::string line = result.message.substr(0, result.message.find('\n'));
    return fmt::format("{}{}{}{}", name_of(result.status),
                       result.stage ? fmt::format(" at {}", name_of(*result.stage)) : "", line.empty() ? "" : ": ",
                       line);
}

// Without the counts and the worst element, which differ even when the reason does not.
std::string short_reason_of(Result result) {
    if (const std::optional<Damage> damage = parse_damage(result.damage); damage && !damage->words.empty()) {
        result.message = damage->words;
    }
    return reason_of(result);
}

// A first call may have compiled kernels, so its time says nothing. Empty for no change.
std::string lost_speed(const Result& before, const Result& after) {
    if (!kWarmUsGrowth.is_met(before.warm_op_us, after.warm_op_us)) {
        return {};
    }
    return fmt::format("warm call {} us, was {}", after.warm_op_us.value_or(0), before.warm_op_us.value_or(0));
}

// What only one of the two runs tells is no difference.
bool same_runtime(const Run& one, const Run& other) {
    return std::ranges::all_of(std::array{&Run::runtime, &Run::runtime_commit}, [&](std::string Run::*field) {
        return one.*field == other.*field || (one.*field).empty() || (other.*field).empty();
    });
}

class Comparison {
public:
    Comparison(Database& database, Diff& diff)
        : database_(database),
          diff_(diff),
          name_(database,
                "SELECT id, op, dtype, params, coalesce(vector ->> 'output_dtype', ''), vector FROM vectors WHERE key "
                "= ?"),
          before_base_(database, diff.run, std::min(diff.base.number, diff.run.number)),
          before_run_(database, diff.run, diff.run.number),
          is_first_run_(diff.base.number == 0 && series_of(database, diff.run).front().number == diff.run.number) {}

    // Null for a run that has no result for the vector.
    void compare(VectorKey key, const Result* before, const Result* after) {
        key_ = key;
        before_ = before;
        after_ = after;
        const bool judged_before = before != nullptr && has_verdict(before->status);
        if (after == nullptr || !has_verdict(after->status)) {
            if (judged_before) {
                add(ChangeKind::kNoLongerRun, after == nullptr ? "not in this run" : reason_of(*after));
            }
            return;
        }
        if (after->unstable) {
            add(ChangeKind::kFlaky, "failed, then passed in a fresh worker");
        }
        if (judged_before) {
            compare_verdicts(*before, *after);
            return;
        }
        ++diff_.newly_run;
        if (!before_run_.latest(key)) {
            add(ChangeKind::kFirstJudged, short_reason_of(*after));
        }
        compare_with_older_accuracy(*after);
        // An old failure does not become new by missing a night.
        if (is_failure(after->status) && !is_first_run_) {
            const std::optional<PastVerdict> past = before_base_.latest(key);
            if (!past || !past->failed || (past->expected && after->is_red())) {
                add(ChangeKind::kNewlyFailing,
                    (past && past->failed ? "no longer expected: " : "") + reason_of(*after));
            }
        }
    }

private:
    void compare_verdicts(const Result& before, const Result& after) {
        const bool failed = is_failure(before.status);
        const bool fails = is_failure(after.status);
        ++diff_.compared;
        diff_.passed_before += failed ? 0 : 1;
        diff_.passed_after += fails ? 0 : 1;
        if (fails && (!failed || (after.is_red() && !before.is_red()))) {
            add(ChangeKind::kNewlyFailing, (failed ? "no longer expected: " : "") + reason_of(after));
        } else if (fails && !same_symptom(symptom_of(before), symptom_of(after))) {
            add(ChangeKind::kOtherReason, fmt::format("{} (was {})", short_reason_of(after), short_reason_of(before)));
        } else if (!fails && failed && !after.unstable) {
            add(ChangeKind::kFixed, "was " + short_reason_of(before));
        } else if (!fails && !failed) {
            // The model's times are the host's, and say nothing about a device.
            add(ChangeKind::kSlower, diff_.run.device == "model" ? "" : lost_speed(before, after));
        }
        add_accuracy(before, after);
        add_cost(before, after);
        if (fails != failed && !after.unstable && same_runtime(diff_.base, diff_.run) &&
            same_series(diff_.base, diff_.run)) {
            note_flips(failed);
        }
    }

    void add_accuracy(const Result& before, const Result& after) {
        AccuracyChanges accuracy = compare_accuracy(before, after);
        // Misplaced or stale values may differ between equal runs.
        if (before.output_hash && after.output_hash && before.output_hash != after.output_hash &&
            (before.blame != Blame::kPlacement || after.blame != Blame::kPlacement)) {
            const std::string outside = add_output(before, after);
            accuracy.loss.words += outside.empty() || accuracy.loss.words.empty() ? outside : "; " + outside;
        }
        add(ChangeKind::kLessAccurate, accuracy.loss.words, std::move(accuracy.loss.ranges));
        add(ChangeKind::kMoreAccurate, accuracy.gain.words, std::move(accuracy.gain.ranges));
    }

    // Returns what to say of the inputs that are newly or further outside the limit, if any are.
    std::string add_output(const Result& before, const Result& after) {
        name_.bind(1, key_);
        name_.executeStep();
        const Vector vector = parse_vector_text(name_.getColumn(5).getString());
        name_.reset();
        const std::optional<InputChanges> inputs = compare_outputs(database_, vector, before, after);
        add(ChangeKind::kOutputChanged,
            inputs ? describe_input_changes(*inputs, vector.dtype) : "its output has other bits");
        last_of(ChangeKind::kOutputChanged).inputs = inputs;
        return inputs ? describe_inputs_outside(*inputs, vector.dtype) : "";
    }

    void add_cost(const Result& before, const Result& after) {
        const std::int64_t then = before.instructions_per_tile.value_or(0);
        const std::int64_t now = after.instructions_per_tile.value_or(0);
        if (then == 0 || now == 0 || now == then) {
            return;
        }
        const bool has_times = diff_.run.platform == "card" && before.warm_op_us && after.warm_op_us;
        const ChangeKind kind = now > then ? ChangeKind::kCostlier : ChangeKind::kCheaper;
        add(kind,
            fmt::format(
                "{} instructions a tile, was {} ({:+.1f}%){}", with_commas(now), with_commas(then),
                100.0 * static_cast<double>(now - then) / static_cast<double>(then),
                has_times ? fmt::format("; {} us on the card, was {}", *after.warm_op_us, *before.warm_op_us) : ""));
        last_of(kind).cost = {then, now};
    }

    Change& last_of(ChangeKind kind) { return diff_.changes.at(static_cast<std::size_t>(kind)).back(); }

    // For an accuracy vector that the base left out. No other diff would show its loss.
    void compare_with_older_accuracy(const Result& after) {
        if (const std::optional<PastVerdict> past = after.accuracy.empty() ? std::nullopt : before_base_.latest(key_)) {
            for_each_result(
                database_, past->run->number, [&](const StoredResult& older) { add_accuracy(older.result, after); },
                fmt::format("vector_key = {}", key_));
        }
    }

    // A change of verdict that comes with another runtime has a cause, and does not count.
    void note_flips(bool failed_in_base) {
        const std::vector<PastVerdict> past = before_base_.recent(key_, kHistoryRuns);
        int flips = 1;
        for (PastVerdict later{&diff_.base, failed_in_base}; const PastVerdict& verdict : past) {
            flips += verdict.failed != later.failed && same_runtime(*verdict.run, *later.run) ? 1 : 0;
            later = verdict;
        }
        if (flips >= kFlakyFlips) {
            add(ChangeKind::kFlaky, fmt::format("its verdict changed {} times in {} runs", flips, past.size() + 2));
        }
    }

    void add(ChangeKind kind, std::string detail, std::vector<ChangedRange> ranges = {}) {
        if (detail.empty()) {
            return;
        }
        const auto status = [](const Result* result) {
            return result != nullptr ? std::optional(result->status) : std::nullopt;
        };
        name_.bind(1, key_);
        name_.executeStep();
        diff_.changes.at(static_cast<std::size_t>(kind))
            .push_back({.key = key_,
                        .id = name_.getColumn(0).getString(),
                        .op = name_.getColumn(1).getString(),
                        .dtype = name_.getColumn(2).getString(),
                        .output_dtype = name_.getColumn(4).getString(),
                        .params = name_.getColumn(3).getString(),
                        .before = status(before_),
                        .after = status(after_),
                        .expected = after_ != nullptr && is_failure(after_->status) && !after_->is_red(),
                        .detail = std::move(detail),
                        .ranges = std::move(ranges)});
        name_.reset();
    }

    Database& database_;
    Diff& diff_;
    SQLite::Statement name_;
    PastVerdicts before_base_;
    PastVerdicts before_run_;
    bool is_first_run_;
    VectorKey key_ = 0;
    const Result* before_ = nullptr;
    const Result* after_ = nullptr;
};

}  // namespace

std::string_view words_of(ChangeKind kind) {
    constexpr std::array<std::string_view, kNames<ChangeKind>.size()> kWords{"newly failing",
                                                                             "fixed",
                                                                             "failing for another reason",
                                                                             "flaky",
                                                                             "less accurate",
                                                                             "more accurate",
                                                                             "with another output",
                                                                             "costlier",
                                                                             "cheaper",
                                                                             "slower",
                                                                             "no longer run",
                                                                             "first judged"};
    return kWords.at(static_cast<std::size_t>(kind));
}

std::string describe_call(const Change& change) {
    const std::string scalars = describe_params(change.params);
    return fmt::format("{}{} {}", change.op, scalars.empty() ? "" : "(" + scalars + ")",
                       change.dtype + (change.output_dtype.empty() ? "" : " to " + change.output_dtype));
}

std::int64_t Diff::new_unexpected_failures() const {
    return std::ranges::count(of(ChangeKind::kNewlyFailing), false, &Change::expected);
}

std::int64_t Diff::costlier_by_more_than(double percent) const {
    return std::ranges::count_if(of(ChangeKind::kCostlier), [&](const Change& change) {
        const auto [before, after] = change.cost.value();
        return 100.0 * static_cast<double>(after - before) > percent * static_cast<double>(before);
    });
}

std::optional<Run> previous_run(Database& database, const Run& run) {
    std::vector<Run> earlier = series_of(database, run);
    std::erase_if(earlier, [&](const Run& other) { return other.number >= run.number; });
    std::ranges::sort(earlier, std::greater{}, [&](const Run& other) {
        return std::tuple(other.partition_index == run.partition_index && other.partition_count == run.partition_count,
                          run.night.empty() || !other.night.empty(), other.number);
    });
    SQLite::Statement shared(database, R"(
        SELECT 1 FROM results now CROSS JOIN results past ON past.run = ?1 AND past.vector_key = now.vector_key
        WHERE now.run = ?2 AND now.vector_key <= (SELECT max(vector_key) FROM results WHERE run = ?1)
            AND past.status NOT IN ('invalid', 'not_run') AND (NOT ?3 OR now.status NOT IN ('invalid', 'not_run'))
        LIMIT 1)");
    shared.bind(2, run.number);
    for (const bool judged_in_both : {true, false}) {
        shared.bind(3, judged_in_both ? 1 : 0);
        for (const Run& other : earlier) {
            shared.bind(1, other.number);
            if (shared.executeStep()) {
                return other;
            }
            shared.reset();
        }
    }
    return std::nullopt;
}

Diff diff_runs(Database& database, const Run& base, const Run& run) {
    Diff diff{.base = base, .run = run};
    Comparison comparison(database, diff);
    Cursor before(database, base.number);
    Cursor after(database, run.number);
    for (VectorKey key = 0; (key = std::min(before.key, after.key)) != Cursor::kEnd;) {
        comparison.compare(key, before.key == key ? &before.result : nullptr,
                           after.key == key ? &after.result : nullptr);
        for (Cursor* cursor : {&before, &after}) {
            if (cursor->key == key) {
                cursor->advance();
            }
        }
    }
    for (std::vector<Change>& changes : diff.changes) {
        std::ranges::stable_partition(changes, [](const Change& change) { return !change.ranges.empty(); });
    }
    return diff;
}

}  // namespace sweep

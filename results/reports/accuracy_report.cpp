#include "results/reports/accuracy_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "kernels/formats/formats.h"
#include "kernels/inputs/slices.h"
#include "kernels/ops/catalogue.h"
#include "results/reports/wording.h"
#include "results/store/accuracy_json.h"
#include "results/store/binding.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// A result of format 1 has no `lost`, and its largest error means something else. A placement's fault says nothing
// about the op. A vector that covers a dtype is listed even without figures, so that its crash is not passed over.
constexpr const char* kSelectMeasured = R"(
SELECT vector_key, id, op, dtype, coalesce(json_extract(vector, '$.output_dtype'), ''), params,
    stimulus IN ('exhaustive', 'magnitudes', 'slice') AS covers, status, max_ulp_error, lost, accuracy, expected,
    instructions_per_tile, warm_op_us, stimulus = 'slice', vector ->> '$.stimulus.range' IS NULL
FROM facts WHERE run = ? AND status != 'invalid' AND (stimulus != 'slice' OR status != 'not_run') AND blame IS NOT 'placement'
    AND (lost IS NOT NULL OR (covers AND max_ulp_error IS NULL)) ORDER BY vector_key)";

auto precedence_of(const AccuracyRow& row) {
    return std::tuple(row.covers_dtype, !row.result.accuracy.empty(), row.result.lost, row.result.max_ulp_error);
}

// The slices of one call. The worst speaks for them, with the means and the counts of all.
class SliceTally {
public:
    // A search around the worst inputs is no even sample, so only its largest error counts.
    void add(const AccuracyRow& row, bool is_sample) {
        const Accuracy own = parse_accuracy(row.result.accuracy).value_or(Accuracy{});
        if (row_.id.empty() || row.result.max_ulp_error > row_.result.max_ulp_error) {
            row_ = row;
            all_.is_unrounded = own.is_unrounded;
            all_.worst_input = own.worst_input;
        }
        worst_ = std::max(worst_, std::tuple(row.result.is_red(), row.result.status, row.result.expected));
        if (!is_sample || !row.result.lost) {
            return;
        }
        lost_ += *row.result.lost;
        mean_sum_ += own.mean_ulp_error.value_or(0);
        rounded_sum_ += own.correctly_rounded.value_or(0);
        const bool is_first = ++count_ == 1;
        all_.holds = is_first ? own.holds : common_part(all_.holds, own.holds);
        all_.lost_inputs = all_.lost_inputs.empty() ? own.lost_inputs : all_.lost_inputs;
        all_.wrong_outside_domain =
            all_.wrong_outside_domain.empty() ? own.wrong_outside_domain : all_.wrong_outside_domain;
    }

    AccuracyRow row() const {
        AccuracyRow row = row_;
        Accuracy all = all_;
        if (count_ > 0) {
            all.mean_ulp_error = mean_sum_ / count_;
            all.correctly_rounded = rounded_sum_ / count_;
        }
        std::tie(std::ignore, row.result.status, row.result.expected) = worst_;
        row.result.lost = lost_;
        row.result.accuracy = accuracy_json(all);
        row.covered = std::min(1.0, count_ / kSlices);
        return row;
    }

private:
    static std::optional<Interval> common_part(std::optional<Interval> one, std::optional<Interval> other) {
        if (!one || !other || one->low > other->high || other->low > one->high) {
            return std::nullopt;
        }
        return Interval{std::max(one->low, other->low), std::min(one->high, other->high)};
    }

    AccuracyRow row_;
    Accuracy all_;
    std::tuple<bool, Status, std::string> worst_;
    double count_ = 0;
    double mean_sum_ = 0;
    double rounded_sum_ = 0;
    std::int64_t lost_ = 0;
};

std::set<std::string> ops_named(Database& database, std::int64_t run, const std::vector<std::string>& names) {
    std::set<std::string> ops;
    SQLite::Statement find(database, "SELECT op FROM facts WHERE run = ? AND op = ? COLLATE NOCASE LIMIT 1");
    const auto take = [&](const std::string& name) {
        find.reset();
        find.bind(1, run);
        find.bind(2, name);
        const bool found = find.executeStep();
        if (found) {
            ops.insert(find.getColumn(0).getString());
        }
        return found;
    };
    // The run may hold ops that the catalogue lacks, and the catalogue knows the aliases.
    for (const std::string& name : names) {
        if (!take(name) && !take(std::string(find_op(name).name))) {
            throw InputError(fmt::format("run {} has no result for the op {}", run, quote(name)));
        }
    }
    return ops;
}

}  // namespace

std::vector<AccuracyRow> accuracy_rows(Database& database, std::int64_t run, const std::vector<std::string>& ops) {
    const std::set<std::string> wanted = ops_named(database, run, ops);
    std::map<std::array<std::string, 4>, AccuracyRow> chosen;
    SQLite::Statement query(database, kSelectMeasured);
    query.bind(1, run);
    std::map<std::array<std::string, 4>, SliceTally> sliced;
    for (AccuracyRow row; query.executeStep();) {
        Result& result = row.result;
        bool is_slice = false;
        bool is_sample = false;
        read_row(query, row.key, row.id, row.op, row.dtype, row.output_dtype, row.params, row.covers_dtype,
                 result.status, result.max_ulp_error, result.lost, result.accuracy, result.expected,
                 result.instructions_per_tile, result.warm_op_us, is_slice, is_sample);
        const std::array call{row.op, row.dtype, row.output_dtype, row.params};
        if (!wanted.empty() && !wanted.contains(row.op)) {
            continue;
        }
        if (is_slice) {
            sliced[call].add(row, is_sample);
        } else if (AccuracyRow& held = chosen[call]; held.id.empty() || precedence_of(row) > precedence_of(held)) {
            held = row;
        }
    }
    for (const auto& [call, tally] : sliced) {
        chosen[call] = tally.row();
    }
    std::vector<AccuracyRow> rows;
    rows.reserve(chosen.size());
    for (auto& [call, row] : chosen) {
        rows.push_back(std::move(row));
    }
    return rows;
}

std::string describe_params(std::string_view json) {
    const Json params = parse_json(json);
    std::vector<std::string> words;
    for (const auto& item : params.items()) {
        words.push_back(item.key() + "=" + (item.value().is_null() ? "None" : dump_json(item.value())));
    }
    return fmt::format("{}", fmt::join(words, ", "));
}

std::string describe_inputs(const std::vector<Interval>& stretches, DType dtype) {
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::string> parts;
    for (const auto& [low, high] : std::span(stretches).first(std::min(kMostNamed, stretches.size()))) {
        // A stored end has been through a text of nine digits.
        parts.push_back(is_integer(dtype) ? interval_text(low, high, dtype)
                                          : interval_text(static_cast<float>(low), static_cast<float>(high), dtype));
    }
    return fmt::format("{}{}", fmt::join(parts, ", "), stretches.size() > kMostNamed ? ", ..." : "");
}

std::string format_share(double share) {
    return share >= 1 ? "100%" : fmt::format("{:.2f}%", std::min(share * 100, 99.99));
}

std::string describe_slices(const std::vector<AccuracyRow>& rows) {
    std::string text;
    for (const AccuracyRow& row : rows) {
        const std::optional<double> input = parse_accuracy(row.result.accuracy).value_or(Accuracy{}).worst_input;
        const std::string scalars = describe_params(row.params);
        if (row.covered) {
            text += fmt::format(
                "{}{} on {} of all float32 inputs{}\n", printable(row.op),
                scalars.empty() ? "" : "(" + printable(scalars) + ")", format_share(*row.covered),
                input ? fmt::format(": largest error {:.3f} ULP, at {}", row.result.max_ulp_error.value_or(0),
                                    value_text(static_cast<float>(*input), DType::kFloat32))
                      : "");
        }
    }
    return text;
}

Json accuracy_row_json(const AccuracyRow& row) {
    const Accuracy accuracy = parse_accuracy(row.result.accuracy).value_or(Accuracy{});
    const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
    const auto ends = [](const Interval& inputs) { return Json::array({inputs.low, inputs.high}); };
    const auto list = [&](const std::vector<Interval>& stretches) {
        Json items = Json::array();
        std::ranges::transform(stretches, std::back_inserter(items), ends);
        return items;
    };
    return {{"id", row.id},
            {"op", row.op},
            {"dtype", row.dtype},
            {"output_dtype", row.output_dtype.empty() ? row.dtype : row.output_dtype},
            {"params", parse_json(row.params)},
            {"covers_dtype", row.covers_dtype},
            {"covered", or_null(row.covered)},
            {"instructions_per_tile", or_null(row.result.instructions_per_tile)},
            {"warm_op_us", or_null(row.result.warm_op_us)},
            {"status", name_of(row.result.status)},
            {"expected", is_failure(row.result.status) && !row.result.is_red()},
            {"max_ulp_error", or_null(row.result.max_ulp_error)},
            {"mean_ulp_error", or_null(accuracy.mean_ulp_error)},
            {"worst_input", or_null(accuracy.worst_input)},
            {"correctly_rounded", or_null(accuracy.correctly_rounded)},
            {"lost", or_null(row.result.lost)},
            {"lost_inputs", list(accuracy.lost_inputs)},
            {"holds", accuracy.holds ? ends(*accuracy.holds) : Json()},
            {"wrong_outside_domain", list(accuracy.wrong_outside_domain)}};
}

}  // namespace sweep

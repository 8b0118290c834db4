#include "results/compare/output_change.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "kernels/judge/residuals.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/wording.h"
#include "results/store/outputs.h"

namespace sweep {
namespace {

// They are split at their widest gaps, counted in values of the dtype, where those span a power of two.
std::vector<Interval> stretches_around(std::vector<double> values) {
    constexpr std::size_t kMostStretches = 3;
    constexpr std::int64_t kFloatsInABinade = 1 << 23;
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    std::ranges::sort(values);
    std::multimap<std::int64_t, std::size_t, std::greater<>> gaps;
    for (std::size_t index = 1; index < values.size(); ++index) {
        const std::int64_t gap = place_among_floats(static_cast<float>(values[index])) -
                                 place_among_floats(static_cast<float>(values[index - 1]));
        if (gap > kFloatsInABinade) {
            gaps.emplace(gap, index);
        }
    }
    std::set<std::size_t> ends{values.size()};
    for (auto gap = gaps.begin(); gap != gaps.end() && ends.size() < kMostStretches; ++gap) {
        ends.insert(gap->second);
    }
    std::vector<Interval> stretches;
    for (std::size_t start = 0; const std::size_t end : ends) {
        if (end > start) {
            stretches.push_back({values[std::exchange(start, end)], values[end - 1]});
        }
    }
    return stretches;
}

std::string where_text(const InputGroup& group, DType dtype) {
    return group.where.empty() ? "" : ", in " + describe_inputs(group.where, dtype);
}

}  // namespace

std::optional<InputChanges> compare_outputs(Database& database, const Vector& vector, const Result& before,
                                            const Result& after) {
    if (!before.output_key || !after.output_key) {
        return std::nullopt;
    }
    const std::optional<ResidualChanges> changes = compare_residuals(stored_residuals(database, *before.output_key),
                                                                     stored_residuals(database, *after.output_key));
    if (!changes) {
        return std::nullopt;
    }
    // The inputs of a user's op may follow from code that only a run loads.
    const std::int64_t elements =
        vector.op->origin == Origin::kCatalogue || vector.stimulus.kind == Stimulus::Kind::kExhaustive
            ? vector.shape.elements()
            : 0;
    HostTensor input{nullptr, vector.dtype, round_up(elements, kBlockElements)};
    std::vector<std::byte> bytes(input.bytes());
    if (elements > 0) {
        generate_input(vector.input_spec(), 0, input.elements, bytes.data());
    }
    input.data = bytes.data();
    const auto group_of = [&](const std::vector<std::int64_t>& indices) {
        std::vector<double> values;
        values.reserve(indices.size());
        for (const std::int64_t index : indices) {
            values.push_back(index < elements ? input[index] : kInfinity);
        }
        return InputGroup{std::ssize(indices), stretches_around(std::move(values))};
    };
    return InputChanges{group_of(changes->better), group_of(changes->worse), group_of(changes->outside)};
}

std::string describe_input_changes(const InputChanges& changes, DType dtype) {
    return fmt::format("{} better{}; {} worse{}", counted(changes.better.count, "input"),
                       where_text(changes.better, dtype), counted(changes.worse.count, "input"),
                       where_text(changes.worse, dtype));
}

std::string describe_inputs_outside(const InputChanges& changes, DType dtype) {
    return changes.outside.count == 0
               ? ""
               : fmt::format("{} newly or further outside the limit of accuracy{}",
                             counted(changes.outside.count, "input"), where_text(changes.outside, dtype));
}

}  // namespace sweep

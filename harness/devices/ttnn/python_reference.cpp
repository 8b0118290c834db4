#include "harness/devices/ttnn/python_reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <nlohmann/json.hpp>
#include "sweeps/vector/scalar_json.h"

namespace sweep {
namespace {

constexpr unsigned kHalfBits = 16;

bool is_bfloat16_value(double value) {
    const auto single = static_cast<float>(value);
    return (single == value || std::isnan(value)) && std::bit_cast<std::uint32_t>(single) << kHalfBits == 0;
}

}  // namespace

Json naming_request(const OwnOp& own) {
    return {{"function", own.op->function()}, {"reference", own.reference}, {"folder", own.op->module_folder}};
}

void PythonReference::evaluate(std::span<double> values, const Scalars& scalars) {
    Json request = naming_request(own_);
    request["params"] = parse_json(params_json(*own_.op, scalars));
    try {
        process_->evaluate(request, values);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}{}the {} of {} fails: {}", own_.file, own_.file.empty() ? "" : ": ",
                                     own_.reference.empty() ? "golden function" : "reference " + own_.reference,
                                     own_.op->name, error.what()));
    }
}

const std::vector<double>& PythonReference::table_for(const Scalars& scalars) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = tables_.find(scalars); found != tables_.end()) {
        return found->second;
    }
    std::vector<double> table(std::size_t{1} << kHalfBits);
    for (std::uint32_t bits = 0; bits < table.size(); ++bits) {
        table[bits] = std::bit_cast<float>(bits << kHalfBits);
    }
    evaluate(table, scalars);
    return tables_[scalars] = std::move(table);
}

void PythonReference::answer(std::span<double> values, const Scalars& scalars) {
    if (!std::ranges::all_of(values, is_bfloat16_value)) {
        evaluate(values, scalars);
        return;
    }
    const std::vector<double>& table = table_for(scalars);
    for (double& value : values) {
        value = table[std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> kHalfBits];
    }
}

bool PythonReference::is_elementwise() {
    std::vector<double> apart{3, 0.75, -2, 0.125, 1.5, -0.5};
    std::vector<double> among_all = apart;
    answer(among_all, own_.op->default_scalars());
    evaluate(apart, own_.op->default_scalars());
    // PyTorch's vector and scalar loops may differ in their last bits.
    return std::ranges::equal(apart, among_all, [](double one, double other) {
        return one == other || (std::isnan(one) && std::isnan(other)) || std::abs(one - other) <= 1e-2 * std::abs(one);
    });
}

}  // namespace sweep

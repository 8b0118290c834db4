// The ops' references against PyTorch's and mpmath's values, which scripts/sample-pytorch and sample-mpmath wrote.
#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "kernels/ops/catalogue.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr const char* kSamples = "tests/data/pytorch_samples.jsonl";

std::vector<double> numbers(const Json& text) {
    std::vector<double> values;
    std::istringstream words(text.get<std::string>());
    for (std::string word; words >> word;) {
        values.push_back(std::strtod(word.c_str(), nullptr));
    }
    return values;
}

double reference_at(const UnaryOp& op, const Scalars& scalars, double x, std::int64_t index, std::int64_t width) {
    const ColumnSpan kept =
        op.kept_columns != nullptr ? op.kept_columns(index / width, width, scalars) : ColumnSpan{0, width};
    if (!op.takes(DType::kBfloat16) && op.int_reference != nullptr) {
        return static_cast<std::int32_t>(op.int_reference(static_cast<std::int64_t>(x), scalars));
    }
    if (op.is_gradient()) {
        return op.derivative({static_cast<float>(x), scalars});
    }
    const double input = op.takes(DType::kBfloat16) ? static_cast<float>(x) : x;
    return index % width >= kept.first && index % width < kept.last ? op.answer(input, scalars) : 0;
}

TEST(Reference, GivesPyTorchsValues) {
    read_json_lines(kSamples, [](const Json& sample) {
        const UnaryOp& op = find_op(sample["op"].get<std::string>());
        const Scalars scalars = parse_params(sample["params"], op);
        const std::vector<double> inputs = numbers(sample["x"]);
        const std::vector<double> outputs = numbers(sample["y"]);
        ASSERT_EQ(inputs.size(), outputs.size());
        ASSERT_GT(inputs.size(), 20U) << op.name;
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const double got = reference_at(op, scalars, inputs[i], static_cast<std::int64_t>(i), sample["width"]);
            const double want = outputs[i];
            // PyTorch was given the scalars as float32, and some of its formulas cancel near 0.
            const double allowed = op.takes(DType::kBfloat16) ? 1e-7 * std::abs(want) + 1e-14 : 0;
            const bool right = std::isfinite(want) ? std::abs(got - want) <= allowed
                                                   : got == want || (std::isnan(got) && std::isnan(want));
            EXPECT_TRUE(right) << op.name << sample["params"] << " of " << inputs[i] << " is " << got << ", not "
                               << want;
        }
    });
}

TEST(Reference, IsWithinAQuarterOfFloat32sLastPlaceOfMpmath) {
    std::set<std::string> sampled;
    read_json_lines("tests/data/mpmath_samples.jsonl", [&](const Json& sample) {
        const UnaryOp& op = find_op(sample["op"].get<std::string>());
        const Scalars scalars = parse_params(sample["params"], op);
        const std::vector<double> inputs = numbers(sample["x"]);
        const std::vector<double> outputs = numbers(sample["y"]);
        ASSERT_EQ(inputs.size(), outputs.size());
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const double got = op.reference(static_cast<float>(inputs[i]), op.in_effect(scalars));
            const double want = outputs[i];
            const bool overflows = std::abs(want) > 0x1p128;
            EXPECT_TRUE(overflows ? got * std::copysign(1.0, want) > 0x1p128
                                  : std::abs(got - want) <= std::abs(want) * 0x1p-26 + 0x1p-151)
                << op.name << sample["params"] << " of " << inputs[i] << " is " << got << ", not " << want;
        }
        sampled.emplace(op.name);
    });
    EXPECT_GE(sampled.size(), 48U);
}

TEST(Reference, AnInt32SquareWrapsAround) {
    EXPECT_EQ(static_cast<std::int32_t>(find_op("square").int_reference(-46'340, {})), 2'147'395'600);
    EXPECT_EQ(static_cast<std::int32_t>(find_op("square").int_reference(46'341, {})), 2'147'488'281 - 4'294'967'296);
    EXPECT_EQ(static_cast<std::int32_t>(find_op("square").int_reference(65'536, {})), 0);
}

TEST(Reference, IsSampledForEveryOpAndEverySweptScalar) {
    std::multiset<std::string> sampled;
    read_json_lines(kSamples, [&](const Json& sample) { sampled.insert(sample["op"].get<std::string>()); });
    for (const UnaryOp& op : catalogue()) {
        EXPECT_EQ(sampled.count(std::string(op.name)), 1 + op.other_scalars.size())
            << op.name << ": run scripts/sample-pytorch";
    }
}

}  // namespace
}  // namespace sweep

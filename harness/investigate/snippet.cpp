#include "harness/investigate/snippet.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>
#include "harness/investigate/python_calls.h"
#include "harness/trial/job.h"
#include "harness/trial/twins.h"
#include "kernels/judge/expected.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

std::string python_number(double value, DType dtype) {
    if (!std::isfinite(value)) {
        return fmt::format("float(\"{}\")", std::isnan(value) ? "nan" : fmt::to_string(value));
    }
    return is_integer(dtype) ? fmt::format("{:.0f}", value) : dump_json(value);
}

std::string random_values(const Vector& vector) {
    const Interval range = vector.stimulus.range.value_or(vector.op->inputs);
    const std::string drawn =
        is_integer(vector.dtype)
            ? fmt::format("torch.randint(1, 100, {})", to_string(vector.shape))
            : fmt::format("({} + {} * torch.rand({}))", range.low, range.high - range.low, to_string(vector.shape));
    return fmt::format("torch.manual_seed(0)\nvalues = {}.to({})\n", drawn, python_host_dtype(vector.dtype));
}

std::string against_twin(const Vector& vector) {
    const Vector twin = twin_of(vector);
    return fmt::format(
        "got = ttnn.to_torch(output).double()\nassert output.memory_config(){0} == {1}{0}, output.memory_config()\n\n"
        "# The same call on a plain tensor must give the same bits.\n{2}{3}want = ttnn.to_torch(output).double()\n"
        "torch.testing.assert_close(got, want, rtol=0, atol=0, equal_nan=True)\n",
        vector.output_placement().is_nd() ? ".nd_shard_spec" : "", python_output_config(vector), python_upload(twin),
        python_call(twin));
}

// The tensor repeats the wrong element's input, and in a block float the neighbours that share its exponent.
std::string around_worst(const Vector& vector, const Json& worst) {
    const std::vector<std::int64_t> place = worst.at("index");
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
        index = index * vector.shape.dims.at(axis) + place[axis];
    }
    Oracle oracle;
    const Expected expected = oracle.expect(vector.input_spec(), vector.shape);
    const std::int64_t width = vector.shape.width();
    const std::int64_t span =
        is_block_float(vector.dtype) || is_block_float(vector.result_dtype()) ? kBlockElements : 1;
    const std::int64_t first = index - index % width % span;
    std::vector<std::string> block;
    for (std::int64_t at = first; at < first + span; ++at) {
        const double input = expected.input[std::min(at, index - index % width + width - 1)];
        block.push_back(
            python_number(input > INT32_MAX && is_integer(vector.dtype) ? input - 0x1p32 : input, vector.dtype));
    }
    const bool is_exact = is_integer(expected.dtype) || !std::isfinite(expected.want[index]);
    const double limit = is_exact ? 0 : expected.allowed_error(index, standard_for(vector, {}).tolerance);
    const std::string wrap =
        is_unsigned(expected.dtype) ? fmt::format(" % 2**{}", record_of(expected.dtype).stored_bits) : "";
    // A lost result is wrong however small the true one is.
    const bool is_lost = worst.at("got") == 0 && expected.want[index] != 0;
    return fmt::format(
        "row = torch.tensor([{}], dtype={}).repeat({})[:{}]\nvalues = row.expand({}).contiguous()\n{}{}"
        "got = ttnn.to_torch(output).double().flatten()[{}]{}\nwant = torch.tensor({}, dtype=torch.float64)\n"
        "torch.testing.assert_close(got, want, rtol=0, atol={:.3g}, equal_nan=True)\n",
        fmt::join(block, ", "), python_host_dtype(vector.dtype), divide_up(width, span), width,
        vector.shape.rank() == 0 ? "[1]" : to_string(vector.shape), python_upload(vector), python_call(vector), index,
        wrap, python_number(expected.want[index], expected.dtype),
        is_lost ? std::min(limit, std::abs(expected.want[index]) / 2) : limit);
}

}  // namespace

std::string python_snippet(const Vector& vector, const Result& result, const std::vector<Vector>& earlier) {
    std::string text = fmt::format("import torch\nimport ttnn\n{}\ndevice = ttnn.open_device(device_id=0)\n\n",
                                   python_import(*vector.op));
    for (const std::vector<Vector>& calls : {earlier, vector.after}) {
        for (const Vector& call : calls) {
            text += "# An earlier call, without which the next one is right.\n" + python_earlier_call(call) +
                    "del tensor, output\n\n";
        }
    }
    const Json worst = Json::parse(result.worst, nullptr, false);
    if (result.blame != Blame::kPlacement && worst.is_object() && vector.op->has_reference()) {
        text += around_worst(vector, worst);
    } else {
        text += random_values(vector) + python_upload(vector) + python_call(vector) + against_twin(vector);
    }
    return text + "ttnn.close_device(device)\n";
}

}  // namespace sweep

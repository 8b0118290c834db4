#include "kernels/judge/reference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "kernels/formats/formats.h"
#include "kernels/judge/expected.h"
#include "kernels/judge/screen.h"

namespace sweep {
namespace {

constexpr std::int64_t kBfloat16Values = 65536;

// The dtype keeps the low bits.
float as_word(std::int64_t value, DType dtype) {
    const std::int64_t mask = (std::int64_t{1} << record_of(dtype).stored_bits) - 1;
    return std::bit_cast<float>(static_cast<std::uint32_t>(value & mask));
}

float as_wanted(double answer, DType dtype) {
    if (!is_integer(dtype)) {
        return static_cast<float>(answer);
    }
    const double held =
        std::isnan(answer) ? 0 : std::clamp<double>(answer, least_integer(dtype), greatest_integer(dtype));
    return as_word(static_cast<std::int64_t>(held), dtype);
}

// A cast keeps the low bits of the whole part, as PyTorch's does wherever it is defined.
float as_cast(double value, DType dtype) {
    return is_integer(dtype) && std::isfinite(value)
               ? as_word(static_cast<std::int64_t>(std::fmod(value, 0x1p32)), dtype)
               : as_wanted(value, dtype);
}

// The numbers whose whole part the dtype holds.
Interval inputs_cut_to(DType dtype) {
    return {std::nextafter(static_cast<double>(least_integer(dtype)) - 1, 0.0),
            std::nextafter(static_cast<double>(greatest_integer(dtype)) + 1, 0.0)};
}

}  // namespace

void Reference::choose(const InputSpec& spec) {
    InputSpec next = spec;
    // TT-NN, like PyTorch, takes a float tensor's scalars as float32, and a threshold decides by its last bit.
    if (!is_integer(spec.working_dtype())) {
        std::ranges::transform(spec.scalars, next.scalars.begin(),
                               [](double value) { return static_cast<float>(value); });
        // Rounding may leave a scalar whole, which must not undo a promotion.
        next.output_dtype = spec.result_dtype();
    }
    if (next.op != spec_.op || !same_scalars(next.scalars, spec_.scalars) || next.output_dtype != spec_.output_dtype) {
        table_.clear();
        answered_ = 0;
    }
    spec_ = next;
}

void Reference::answer_each(const HostTensor& input, float* want, double* exact) const {
    const UnaryOp& op = *spec_.op;
    const DType result = spec_.result_dtype();
    if (op.outside_reference != nullptr) {
        std::vector<double> values(input.elements);
        for (std::int64_t i = 0; i < input.elements; ++i) {
            values[i] = input[i];
        }
        op.outside_reference(values, spec_.scalars);
        std::copy_n(values.begin(), exact == nullptr ? 0 : input.elements, exact);
        std::ranges::transform(values, want, [=](double answer) { return as_wanted(answer, result); });
        return;
    }
    const bool wraps = is_integer(input.dtype) && is_integer(result) && op.int_reference != nullptr;
    const bool promoted = op.promotes && !is_integer(result);
    for (std::int64_t i = 0; i < input.elements; ++i) {
        const double x = promoted ? static_cast<float>(input[i]) : input[i];
        if (wraps) {
            want[i] = as_word(op.int_reference(static_cast<std::int64_t>(x), spec_.scalars), result);
        } else if (op.conversion == Conversion::kValue) {
            want[i] = as_cast(x, result);
        } else {
            const double answer = op.answer(x, spec_.scalars);
            want[i] = as_wanted(answer, result);
            if (exact != nullptr) {
                exact[i] = answer;
            }
        }
    }
}

void Reference::apply(const std::byte* input, std::int64_t count, float* want, double* exact) {
    // An illegal call may ask for a dtype of another width.
    if (spec_.op->conversion == Conversion::kBits &&
        element_bytes(spec_.dtype) == element_bytes(spec_.result_dtype())) {
        unpack_elements(spec_.result_dtype(), input, count, want);
        return;
    }
    const bool halves = record_of(spec_.dtype).host == DType::kBfloat16;
    answered_ += halves ? count : 0;
    if (!halves || answered_ < kBfloat16Values / 2) {
        answer_each({input, spec_.dtype, count}, want, exact);
        return;
    }
    if (table_.empty()) {
        std::vector<std::uint16_t> all(kBfloat16Values);
        std::iota(all.begin(), all.end(), 0);
        std::vector<float> table(kBfloat16Values);
        answer_each({reinterpret_cast<const std::byte*>(all.data()), DType::kBfloat16, kBfloat16Values}, table.data());
        table_ = std::move(table);
    }
    const auto* bits = reinterpret_cast<const std::uint16_t*>(input);
    const float* table = table_.data();
    for (std::int64_t i = 0; i < count; ++i) {
        want[i] = table[bits[i]];
    }
}

void keep_columns(const InputSpec& spec, const Shape& shape, std::int64_t row, float* want) {
    const std::int64_t width = shape.width();
    const ColumnSpan kept = spec.op->kept_columns(row % shape.height(), width, spec.scalars);
    std::fill(want, want + std::clamp<std::int64_t>(kept.first, 0, width), 0.0F);
    std::fill(want + std::clamp<std::int64_t>(kept.last, 0, width), want + width, 0.0F);
}

DType judged_dtype(const InputSpec& spec) {
    const DType result = spec.result_dtype();
    const bool is_finer = spec.op->conversion == Conversion::kNone && !is_integer(spec.dtype) && !is_integer(result) &&
                          fraction_bits(result) > fraction_bits(spec.dtype);
    return is_finer ? spec.dtype : result;
}

Interval judged_inputs(const InputSpec& spec) {
    const DType result = spec.result_dtype();
    if (!is_integer(result)) {
        return spec.op->domain;
    }
    if (spec.op->conversion != Conversion::kValue) {
        return {};
    }
    // TT-NN documents that a cast to uint8 wraps, and says nothing of what the wider dtypes cannot hold.
    if (result == DType::kUint8) {
        return is_integer(spec.dtype) ? Interval{} : inputs_cut_to(DType::kInt32);
    }
    return inputs_cut_to(result);
}

void set_scales(const HostTensor& input, DType dtype, Interval domain, const float* want, std::uint8_t* scales) {
    if (is_integer(dtype)) {
        std::memset(scales, 0, input.elements);
    } else {
        take_exponents(dtype, want, input.elements, scales);
    }
    if (domain == Interval{}) {
        return;
    }
    for (std::int64_t i = 0; i < input.elements; ++i) {
        if (const double value = input[i]; domain.contains(value) || (!std::isfinite(value) && !is_integer(dtype))) {
            continue;
        }
        // Whatever the device answers there may take over the exponent of the whole block.
        const std::int64_t span = is_block_float(dtype) ? kBlockElements : 1;
        const std::int64_t first = i / span * span;
        std::fill(scales + first, scales + std::min(first + span, input.elements), Expected::kUnjudged);
    }
}

}  // namespace sweep

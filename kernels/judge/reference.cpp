#include "kernels/judge/reference.h"

#include <algorithm>
#include <cmath>

#include "kernels/judge/expected.h"
#include "kernels/judge/screen.h"

namespace sweep {
namespace {

constexpr std::int64_t kBfloat16Values = 65536;

float as_int32_bits(double value) {
    using Int = std::numeric_limits<std::int32_t>;
    const double bounded = std::isnan(value) ? 0 : std::clamp<double>(value, Int::min(), Int::max());
    return std::bit_cast<float>(static_cast<std::int32_t>(bounded));
}

}  // namespace

void Reference::choose(const InputSpec& spec) {
    // TT-NN, like PyTorch, takes a float tensor's scalars as float32, and a threshold decides by its last bit.
    Scalars scalars = spec.scalars;
    if (!is_integer(spec.dtype)) {
        std::ranges::transform(scalars, scalars.begin(), [](double value) { return static_cast<float>(value); });
    }
    if (spec.op != op_ || !same_scalars(scalars, scalars_)) {
        table_.clear();
        answered_ = 0;
    }
    op_ = spec.op;
    scalars_ = scalars;
    dtype_ = spec.dtype;
}

void Reference::apply(const std::byte* input, std::int64_t count, float* want) {
    const bool halves = element_bytes(dtype_) == sizeof(std::uint16_t);
    answered_ += halves ? count : 0;
    if (!halves || answered_ < kBfloat16Values / 2) {
        const HostTensor values{input, dtype_, count};
        const bool wraps = is_integer(dtype_) && op_->int_reference != nullptr;
        for (std::int64_t i = 0; i < count; ++i) {
            const double answer =
                wraps ? static_cast<std::int32_t>(op_->int_reference(static_cast<std::int64_t>(values[i]), scalars_))
                      : op_->reference(values[i], scalars_);
            want[i] = is_integer(dtype_) ? as_int32_bits(answer) : static_cast<float>(answer);
        }
        return;
    }
    for (auto bits = std::ssize(table_); bits < kBfloat16Values; ++bits) {
        table_.push_back(static_cast<float>(op_->reference(from_bfloat16(static_cast<std::uint16_t>(bits)), scalars_)));
    }
    const auto* bits = reinterpret_cast<const std::uint16_t*>(input);
    const float* table = table_.data();
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < count; ++i) {
        want[i] = table[bits[i]];
    }
}

void set_scales(const HostTensor& input, Interval domain, const float* want, std::uint8_t* scales) {
    if (is_integer(input.dtype)) {
        return;
    }
    take_exponents(input.dtype, want, input.elements, scales);
    if (domain == Interval{}) {
        return;
    }
    for (std::int64_t i = 0; i < input.elements; ++i) {
        if (const double value = input[i]; domain.contains(value) || !std::isfinite(value)) {
            continue;
        }
        // Whatever the device answers there may take over the exponent of the whole block.
        const std::int64_t span = is_block_float(input.dtype) ? kBlockElements : 1;
        const std::int64_t first = i / span * span;
        std::fill(scales + first, scales + std::min(first + span, input.elements), Expected::kUnjudged);
    }
}

}  // namespace sweep

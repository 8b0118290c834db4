#include "kernels/judge/expected.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/formats/formats.h"
#include "kernels/formats/page_buffer.h"
#include "kernels/judge/precedents.h"
#include "kernels/judge/reference.h"
#include "kernels/judge/weakness.h"

namespace sweep {
namespace {

// The storage behind an Expected.
struct Arrays {
    PageBuffer input;
    PageBuffer want;
    PageBuffer scales;

    void reserve(std::int64_t elements) {
        input.reserve<float>(elements);
        want.reserve<float>(elements);
        scales.reserve(elements);
    }

    Expected view(const InputSpec& spec, std::int64_t elements) const {
        const DType dtype = judged_dtype(spec);
        const DType word = is_unsigned(dtype) ? DType::kUint32 : DType::kInt32;
        return {.input = {input.data(), spec.dtype, elements},
                .want = {want.data(), is_integer(dtype) ? word : DType::kFloat32, elements},
                .scales = scales.data<std::uint8_t>(),
                .dtype = dtype,
                .known = spec.op->has_reference()};
    }
};

}  // namespace

bool same_input(const InputSpec& left, const InputSpec& right) {
    return left.op == right.op && same_scalars(left.scalars, right.scalars) && left.dtype == right.dtype &&
           left.stimulus == right.stimulus && left.seed == right.seed && left.output_dtype == right.output_dtype &&
           left.scalar_types == right.scalar_types;
}

double Expected::unit(std::int64_t index) const {
    if (is_integer(dtype)) {
        return 1;
    }
    const std::uint64_t exponent = std::max<int>(scales[index], 1) - 127 - fraction_bits(dtype) + 1023;
    return std::bit_cast<double>(exponent << 52U);
}

double Expected::allowed_error(std::int64_t index, const Tolerance& tolerance) const {
    if (is_integer(dtype)) {
        return 0;
    }
    const double units = allowed_units(dtype, tolerance);
    return units * unit(index) + tolerance.absolute + tolerance.relative * std::abs(want[index]);
}

bool Expected::is_right(std::int64_t index, double got, const Tolerance& tolerance) const {
    const double wanted = want[index];
    if (!std::isfinite(wanted) || std::isnan(got)) {
        return got == wanted || (std::isnan(got) && std::isnan(wanted));
    }
    const double finite_got = std::isinf(got) ? std::copysign(0x1p128, got) : got;
    if (std::abs(finite_got - wanted) <= allowed_error(index, tolerance)) {
        return true;
    }
    if (got == 0 && !is_integer(dtype) && std::abs(wanted) - allowed_error(index, tolerance) < kSmallestNormal) {
        return true;
    }
    const auto bits = [](double value) {
        return std::int64_t{std::bit_cast<std::uint32_t>(static_cast<float>(value))};
    };
    return dtype == DType::kBfloat16 && std::abs(bits(got) - bits(wanted)) < 0x10000;
}

Expected::Measure Expected::measure_of(std::int64_t index, double got) const {
    if (is_integer(dtype)) {
        return Measure::kUlps;
    }
    const double size = std::abs(want[index]);
    const double margin = kAccuracyUlps * unit(index);
    const double largest = 0x1p128 - std::ldexp(1.0, 127 - fraction_bits(dtype));
    if (!std::isnormal(static_cast<float>(input[index])) ||
        !(size - margin >= kSmallestNormal && size + margin <= largest)) {
        return Measure::kNone;
    }
    return got == 0 || !std::isfinite(got) ? Measure::kLost : Measure::kUlps;
}

bool Expected::equals(const HostTensor& got) const {
    for (std::int64_t i = 0; i < got.elements; ++i) {
        if (!same_bits(got[i], want[i])) {
            return false;
        }
    }
    return known;
}

struct Oracle::State {
    InputSpec spec{};
    Reference reference;
    Weakness weakness;
    // What every shape shares, and how many elements of it there are.
    Arrays shared;
    PageBuffer exact;
    std::int64_t ready = 0;
    Precedents precedents;
    // For a vector whose shape changes its input or its reference.
    Arrays own;

    void start(const InputSpec& next) {
        spec = next;
        reference.choose(spec);
        weakness = Weakness(spec);
        ready = 0;
        precedents.forget();
    }

    bool keeps_exact() const {
        return spec.stimulus != Stimulus{} && spec.dtype == DType::kFloat32 && spec.result_dtype() == DType::kFloat32 &&
               spec.op->conversion == Conversion::kNone && spec.op->has_reference();
    }

    void extend(std::int64_t elements) {
        // Small enough to stay in cache from step to step, unless each step would search the op for its roots again, or
        // ask another process.
        const std::int64_t step = spec.stimulus.kind == Stimulus::Kind::kMagnitudes || spec.op->origin == Origin::kUser
                                      ? Shape::kMaxElements
                                      : 4 * kTileElements;
        const std::int64_t end = round_up(elements, kBlockElements);
        shared.reserve(end);
        double* unrounded = keeps_exact() ? exact.reserve<double>(end) : nullptr;
        while (ready < end) {
            const std::int64_t count = std::min(step, end - ready);
            std::byte* input = shared.input.data() + ready * element_bytes(spec.dtype);
            generate_input(spec, ready, count, input);
            float* want = shared.want.data<float>() + ready;
            reference.apply(input, count, want, unrounded == nullptr ? nullptr : unrounded + ready);
            set_scales({input, spec.dtype, count}, judged_dtype(spec), judged_inputs(spec), want,
                       shared.scales.data<std::uint8_t>() + ready);
            ready += count;
        }
    }

    // Blocks start anew in each row, so a width off a multiple of 16 groups the elements in another way.
    void requantise(const Shape& shape) {
        std::array<float, kTileElements> values;
        for (std::int64_t row = 0; row < shape.rows(); ++row) {
            for (std::int64_t column = 0; column < shape.width(); column += kTileElements) {
                const std::int64_t count = std::min(kTileElements, shape.width() - column);
                const std::int64_t offset = (row * shape.width() + column) * element_bytes(spec.dtype);
                unpack_elements(spec.dtype, shared.input.data() + offset, count, values.data());
                const std::int64_t padded = round_up(count, kBlockElements);
                std::fill(values.begin() + count, values.begin() + padded, values[count - 1]);
                quantise_inputs(spec, values.data(), padded);
                pack_elements(spec.dtype, values.data(), count, own.input.data() + offset);
            }
        }
    }

    Expected tailor(const Shape& shape, Work work, bool regrouped) {
        own.reserve(shape.elements());
        Expected expected = own.view(spec, shape.elements());
        expected.known |= work == Work::kTransfer;
        if (regrouped) {
            requantise(shape);
        } else {
            expected.input.data = shared.input.data();
        }
        const std::int64_t width = shape.width();
        for (std::int64_t row = 0; row < shape.rows(); ++row) {
            const HostTensor input{expected.input.data + row * width * element_bytes(spec.dtype), spec.dtype, width};
            float* want = own.want.data<float>() + row * width;
            if (work == Work::kTransfer) {
                unpack_elements(spec.dtype, input.data, width, want);
            } else if (regrouped) {
                reference.apply(input.data, width, want);
            } else {
                std::memcpy(want, shared.want.data<float>() + row * width, width * sizeof(float));
            }
            if (work == Work::kOp && spec.op->kept_columns != nullptr) {
                keep_columns(spec, shape, row, want);
            }
            set_scales(input, expected.dtype, work == Work::kOp ? judged_inputs(spec) : Interval{}, want,
                       own.scales.data<std::uint8_t>() + row * width);
        }
        expected.row_elements = width;
        expected.weak = work == Work::kOp && Weakness(spec).holds(expected);
        return expected;
    }
};

Oracle::Oracle() : state_(std::make_unique<State>()) {}
Oracle::~Oracle() = default;

bool Oracle::serves(const InputSpec& spec) const {
    return same_input(spec, state_->spec);
}

Expected Oracle::expect(const InputSpec& spec, const Shape& shape, Work work) {
    if (!serves(spec)) {
        state_->start(spec);
    }
    state_->extend(std::max<std::int64_t>(shape.elements(), 1));
    if (shape.elements() == 0) {
        return state_->shared.view(spec, 0);
    }
    const bool ragged = shape.width() % kBlockElements != 0;
    const bool regrouped = ragged && is_block_float(spec.dtype);
    if (regrouped || (ragged && is_block_float(spec.result_dtype())) || work == Work::kTransfer ||
        spec.op->kept_columns != nullptr) {
        return state_->tailor(shape, work, regrouped);
    }
    Expected expected = state_->shared.view(spec, shape.elements());
    expected.weak = state_->weakness.holds(expected);
    expected.precedents = &state_->precedents;
    expected.exact = state_->keeps_exact() ? state_->exact.data<double>() : nullptr;
    expected.row_elements = shape.width();
    return expected;
}

}  // namespace sweep

// A vector's input, and the output that it should give.
#pragma once

#include <memory>

#include "kernels/formats/host_tensor.h"
#include "kernels/inputs/stimulus.h"

namespace sweep {

class Precedents;

// A transfer is an upload and a download with no op between them.
enum class Work : std::uint8_t { kOp, kTransfer };

// A block float is never held closer than two steps of its block.
constexpr double allowed_units(DType dtype, const Tolerance& tolerance) {
    return is_block_float(dtype) ? std::max(2.0, tolerance.ulp) : tolerance.ulp;
}

// Views, in row-major order.
struct Expected {
    // The scale of an element whose input lies outside the op's domain, or whose block holds an infinity or a NaN.
    static constexpr std::uint8_t kUnjudged = 255;

    HostTensor input;
    // The reference, computed in double precision and kept as float32, or as 32-bit integers.
    HostTensor want;
    // The float32 exponent field that sets each element's ULP: its own, or the largest of its block.
    const std::uint8_t* scales = nullptr;
    // The dtype whose precision the output is held to.
    DType dtype = input.dtype;
    // False for a user's op without a reference. No element is then judged.
    bool known = true;
    // A constant output or a copy of the input would be right as well, although the op is neither.
    bool weak = false;
    // Null where the reference is this shape's own.
    Precedents* precedents = nullptr;
    // The tensor's width.
    std::int64_t row_elements = 1;

    // For a float32 vector with a stimulus of its own: the reference before it was rounded to float. Otherwise null.
    const double* exact = nullptr;

    // The true value, as well as it is known.
    double truth(std::int64_t index) const {
        // Another right answer may have taken the reference's place.
        return exact != nullptr && static_cast<float>(exact[index]) == want[index] ? exact[index] : want[index];
    }

    // How an element counts in the figures of accuracy. Only a normal input with a normal result counts, and not if
    // that result is within kAccuracyUlps of underflowing or overflowing. It is lost if it came as 0, infinity or NaN.
    enum class Measure : std::uint8_t { kNone, kUlps, kLost };
    Measure measure_of(std::int64_t index, double got) const;
    // Whether `got` is the reference itself, bit for bit. NaN equals NaN.
    bool equals(const HostTensor& got) const;

    bool is_judged(std::int64_t index) const { return known && scales[index] != kUnjudged; }
    // One ULP of the reference, or one step of its block.
    double unit(std::int64_t index) const;
    // How far from a finite reference an element may be, before the allowances that is_right adds.
    double allowed_error(std::int64_t index, const Tolerance& tolerance) const;
    // Besides allowed_error: NaN and infinities by kind, either neighbour of a reference that bfloat16 cannot hold,
    // and 0 or an infinity for a reference that is within its tolerance of underflowing or overflowing.
    bool is_right(std::int64_t index, double got, const Tolerance& tolerance) const;
};

// Whether the two have one input and one reference.
bool same_input(const InputSpec& left, const InputSpec& right);

// An input does not depend on the shape, so vectors that differ only in shape and memory share one input and one
// reference. The oracle keeps the latest, and extends them when a larger vector comes.
class Oracle {
public:
    Oracle();
    ~Oracle();

    // The views hold until the next call.
    Expected expect(const InputSpec& spec, const Shape& shape, Work work = Work::kOp);
    // Whether it has that input already.
    bool serves(const InputSpec& spec) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sweep

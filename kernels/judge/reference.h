// An op's double-precision reference, applied to many elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/formats/host_tensor.h"
#include "kernels/inputs/stimulus.h"

namespace sweep {

class Reference {
public:
    void choose(const InputSpec& spec);
    // `input` is in host form. For an integer result, `want` gets the bits of 32-bit words. `exact` gets the answers
    // before they are rounded to float, where the input is float32 and the op computes one.
    void apply(const std::byte* input, std::int64_t count, float* want, double* exact = nullptr);

private:
    void answer_each(const HostTensor& input, float* want, double* exact = nullptr) const;

    InputSpec spec_{};
    // The answer for every bfloat16 value, made once it is cheaper than answering one by one.
    std::vector<float> table_;
    std::int64_t answered_ = 0;
};

// For an op that depends on position: zeroes what it masks of one row's answers.
void keep_columns(const InputSpec& spec, const Shape& shape, std::int64_t row, float* want);

// The dtype whose precision an output is held to. A preallocated output of a finer dtype makes an op no more accurate.
DType judged_dtype(const InputSpec& spec);

// The inputs for which TT-NN promises an answer: the op's domain, or for a cast to an integer dtype those that fit.
// describe_open_inputs speaks of the others.
Interval judged_inputs(const InputSpec& spec);

// Fills Expected::scales for a run of elements that starts a block. `dtype` is the judged one.
void set_scales(const HostTensor& input, DType dtype, Interval domain, const float* want, std::uint8_t* scales);

}  // namespace sweep

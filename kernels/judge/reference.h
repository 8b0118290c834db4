// An op's double-precision reference, applied to many elements.
#pragma once

#include <vector>

#include "kernels/formats/host_tensor.h"
#include "kernels/inputs/stimulus.h"

namespace sweep {

class Reference {
public:
    void choose(const InputSpec& spec);
    // `input` is in host form. For int32, `want` gets the bits of integers.
    void apply(const std::byte* input, std::int64_t count, float* want);

private:
    const UnaryOp* op_ = nullptr;
    Scalars scalars_{};
    DType dtype_ = DType::kBfloat16;
    // The answer for every bfloat16 value, made once it is cheaper than answering one by one.
    std::vector<float> table_;
    std::int64_t answered_ = 0;
};

// Fills Expected::scales for a run of elements that starts a block. It does nothing for int32.
void set_scales(const HostTensor& input, Interval domain, const float* want, std::uint8_t* scales);

}  // namespace sweep

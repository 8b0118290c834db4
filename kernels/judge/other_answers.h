// Answers that are right besides the reference's: those of scalars that were rounded to the tensor's dtype first, as
// PyTorch rounds them, a function's limit at an infinity, and those that the platform's traits make of a right one.
#pragma once

#include "kernels/judge/expected.h"
#include "kernels/judge/platform_traits.h"

namespace sweep {

class OtherAnswers {
public:
    OtherAnswers(const InputSpec& spec, const PlatformTraits& traits);
    // `want`, which is the reference's answer to `input`, and then the others.
    std::vector<double> to(double input, double want) const;
    // In a walk through a dtype, an infinity outside the op's domain is left open, as a number there is.
    // So is a gradient at an infinity or NaN, where a function has no slope.
    bool takes_any(double input) const;

private:
    // The special values that the op may be given for this input.
    std::vector<double> seen_as(double input) const;

    InputSpec spec_;
    PlatformTraits traits_;
    Scalars exact_;
    Scalars rounded_;
};

// Whether `got` would be right if `answer` were the reference. `block_scale` counts only in a block float.
bool is_right_by(float answer, double got, std::uint8_t block_scale, DType dtype, const Tolerance& tolerance);

// A copy of a reference, in which each element that is right by another answer has that answer.
class RevisedReference {
public:
    RevisedReference(const InputSpec& spec, const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                     const PlatformTraits& traits);

    // Elements whose input lies outside `domain` are not judged. The view holds until the next call.
    Expected within(Interval domain);

private:
    Expected expected_;
    std::vector<float> want_;
    std::vector<std::uint8_t> scales_;
};

// False where a revision would change nothing.
bool has_other_answers(const InputSpec& spec, const PlatformTraits& traits);

}  // namespace sweep

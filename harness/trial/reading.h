// Measuring the tensors that a device gave back. What the measurements mean is for verdict.h.
#pragma once

#include "harness/trial/evidence.h"
#include "kernels/judge/judge.h"
#include "kernels/judge/platform_traits.h"

namespace sweep {

// Sets `figures` to what a result stores of the call besides its verdict: its times, errors and warnings.
Reading read_answer(const Job& job, const Expected& expected, const Answer& answer, const PlatformTraits& traits,
                    Result& figures);

// Holds `got`, a tensor that is placed so and came of `input`, against the output of `other`.
Comparand compare_with(const Answer& other, const Placement& placement, const HostTensor& input, const HostTensor& got,
                       Zeros zeros = Zeros::kSigned);

void add_warning(Result& result, std::string_view warning);

}  // namespace sweep

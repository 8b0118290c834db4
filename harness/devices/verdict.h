// From what a device gave back to a result.
#pragma once

#include "harness/devices/job.h"
#include "kernels/judge/judge.h"
#include "kernels/judge/platform_traits.h"
#include "results/store/result.h"

namespace sweep {

struct Output {
    // Without data if the shape or the dtype is not the one asked for.
    HostTensor values{};
    // How the shape, dtype, layout or memory config differs from what was asked.
    std::string mismatch{};
    // Which guard tensor was written to, and on which cores.
    std::string trespass{};
    std::vector<Core> trespassed_cores{};
};

// `place` is like "after the output". A guard in DRAM has no core.
std::string describe_trespass(std::string_view place, std::optional<Core> core);

// What an output is held against, besides its reference.
struct Oracles {
    PlatformTraits traits{};
    // Without data if no twin is needed, or if it could not run, for that reason.
    HostTensor twin{};
    std::string twin_failure{};
};

// Sets the status to pass or fail, and fills in the figures. `judgement` is that against the reference alone. A
// failure's stage is the op, and its blame is empty unless the oracles tell, until a control says more.
void give_verdict(const Job& job, const Expected& expected, const Output& output, Judgement judgement,
                  const Oracles& oracles, Result& result);

void add_warning(Result& result, std::string_view warning);
void warn_of_missing_twin(Result& result, std::string_view cause);

}  // namespace sweep

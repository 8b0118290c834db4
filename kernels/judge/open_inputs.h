// The inputs for which TT-NN promises no answer. They cannot fail a vector, and none is passed over in silence.
#pragma once

#include <string>
#include <vector>

#include "kernels/judge/expected.h"
#include "kernels/judge/platform_traits.h"

namespace sweep {

// Warnings: of the answers to such inputs that are not the reference's, and of elements that nothing can be said of.
// With `measured`, it leaves out those that Accuracy::wrong_outside_domain has.
std::vector<std::string> describe_open_inputs(const InputSpec& spec, const Expected& expected, const HostTensor& got,
                                              const Tolerance& tolerance, const PlatformTraits& traits, bool measured);

}  // namespace sweep

// Ops as members of ttnn.UnaryOpType: the steps of a unary_chain, and the activations of a two-tensor op.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/ops/stored_values.h"

namespace sweep {

struct NamedStep {
    // A member of ttnn.UnaryOpType or the name of its op, in any letter case.
    std::string name;
    // The op's first scalars. The rest have their defaults.
    std::vector<double> scalars{};
};

// The chain's place among the stored values. Throws InputError for a step that is unknown or has too many scalars.
double store_chain(const std::vector<NamedStep>& steps);

// The op as an activation. Empty if UnaryOpType lacks it, or cannot say these scalars.
std::optional<ChainStep> activation_of(const UnaryOp& op, const Scalars& scalars);
// Also of this dtype. `ttnn.add` takes no uint8, and ttnn.UnaryWithParam holds only floats.
bool can_be_fused(const UnaryOp& op, const Scalars& scalars, DType dtype);

}  // namespace sweep

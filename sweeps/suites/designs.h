// The groups of a suite that are worked out from the forms and the ops, and not drawn.
#pragma once

#include <map>
#include <vector>

#include "sweeps/suites/forms.h"
#include "sweeps/suites/suite.h"

namespace sweep {

class Designs {
public:
    // `ops` are all that were chosen. `dtypes` stand in for each op's own, unless there are none.
    Designs(std::vector<const UnaryOp*> ops, std::vector<DType> dtypes, const Chip& chip, std::uint64_t seed);

    // The op's share. What does not depend on the op is dealt among them all, so that the run has it once.
    std::vector<Vector> vectors_of(Design design, const UnaryOp& op);

private:
    using Hands = std::map<const UnaryOp*, std::vector<Vector>>;

    std::vector<DType> dtypes_of(const UnaryOp& op) const;
    std::vector<const UnaryOp*> takers_of(const Forms& forms) const;
    std::vector<Vector> tensors_of(Design design, const Random& random) const;
    Hands deal(Design design) const;

    std::vector<const UnaryOp*> ops_;
    std::vector<DType> dtypes_;
    const Chip& chip_;
    std::uint64_t seed_;
    std::map<Design, Hands> dealt_;
    // By the dtypes, and whether they are for a gradient.
    std::map<std::pair<std::vector<DType>, bool>, std::vector<Vector>> single_forms_;
};

}  // namespace sweep

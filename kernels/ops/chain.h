// The steps of a unary_chain.
#pragma once

#include <string>
#include <vector>

namespace sweep {

struct NamedStep {
    // A member of ttnn.UnaryOpType or the name of its op, in any letter case.
    std::string name;
    // The op's first scalars. The rest have their defaults.
    std::vector<double> scalars{};
};

// The chain's place among the stored values. Throws InputError for a step that is unknown or has too many scalars.
double store_chain(const std::vector<NamedStep>& steps);

}  // namespace sweep

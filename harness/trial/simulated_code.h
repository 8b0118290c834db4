// Where a simulator runs other code than a card does.
#pragma once

#include <string>

#include "sweeps/vector/vector.h"

namespace sweep {

// A warning for the vector's result on a simulator of that architecture; empty if its kernels are a card's.
std::string warn_of_other_code(const Vector& vector, std::string_view arch);

}  // namespace sweep

#include "harness/trial/simulated_code.h"

#include <fmt/core.h>

namespace sweep {

// The simulator lacks SFPLOADMACRO. These ops' kernels use it, and have other code for when it is switched off.
std::string warn_of_other_code(const Vector& vector, std::string_view arch) {
    const std::string params = params_json(vector);
    const std::string_view op = vector.op->name;
    const bool inverts = op == "reciprocal" || (op == "unary_chain" && params.find("\"RECIP\"") != std::string::npos);
    const bool approximates = op == "exp" && params.find("\"fast_and_approximate_mode\":true") != std::string::npos;
    const bool differs = op == "typecast" || op == "signbit" || op == "maximum" || op == "minimum" || approximates ||
                         (inverts && arch == "blackhole");
    return differs ? fmt::format("the simulator lacks SFPLOADMACRO, so it runs other code for {} than a card does",
                                 vector.op->name)
                   : "";
}

}  // namespace sweep

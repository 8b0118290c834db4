// What a run asks of an output, beyond each op's record.
#pragma once

#include <map>
#include <optional>
#include <string>

#include <set>
#include "kernels/ops/op.h"

namespace sweep {

enum class VerdictMethod : std::uint8_t { kElements, kPcc };
template <>
inline constexpr auto kNames<VerdictMethod> = std::to_array<std::string_view>({"elements", "pcc"});

struct Criteria {
    VerdictMethod method = VerdictMethod::kElements;
    // From a suite, by op name.
    std::map<std::string, Tolerance, std::less<>> tolerances{};
    std::map<std::string, double, std::less<>> least_pcc{};
    std::set<std::string, std::less<>> without_twins{};
};

}  // namespace sweep

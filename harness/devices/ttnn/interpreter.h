// Asking the user's interpreter what it has, without opening a device.
#pragma once

#include <string>
#include <vector>

#include "harness/devices/device_options.h"

namespace sweep {

// Whether it has the package, which is not imported. An interpreter that the user named and that gives no answer
// counts as having it, so that the run says what is wrong, and does not fall back on the model.
bool has_ttnn(const DeviceOptions& options);

enum class CheckStatus : std::uint8_t { kOk, kWarning, kMissing, kSkipped };
template <>
inline constexpr auto kNames<CheckStatus> = std::to_array<std::string_view>({"ok", "warning", "missing", "skipped"});

// One thing that a real run needs.
struct Check {
    std::string name;
    CheckStatus status;
    std::string found;
    // The command or the address that mends it.
    std::string cure{};
};

// The interpreter itself, torch, TT-NN, the kernel compiler, and the card or simulator. If the interpreter gives no
// answer, there is only the first.
std::vector<Check> check_interpreter(const DeviceOptions& options);

}  // namespace sweep

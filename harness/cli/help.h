// The text of `sweep help`: the commands by task, and a command's flags by purpose.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sweep {

// Both are in the order that help gives them.
enum class Activity : std::uint8_t { kRunning, kModels, kReading, kCauses, kComparing, kKeeping, kHidden };
enum class Purpose : std::uint8_t {
    kArguments,
    kVectors,
    kOwn,
    kRuns,
    kDevice,
    kMoreVectors,
    kCards,
    kRules,
    kCompiling,
    kLabels,
    kTests,
};

struct CommandHelp {
    std::string_view name;
    Activity activity;
    std::string_view summary;
    // Without "sweep NAME".
    std::string_view example{};
};

struct FlagHelp {
    // "--op TEXT"
    std::string usage;
    std::string words;
    Purpose purpose;
};

// Commands of one activity keep their order, and so do flags of one purpose.
std::string format_overview(const std::vector<CommandHelp>& commands);
std::string format_command_help(const CommandHelp& command, const std::vector<FlagHelp>& flags);

}  // namespace sweep

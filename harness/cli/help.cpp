#include "harness/cli/help.h"

#include <fmt/format.h>

#include <array>

namespace sweep {
namespace {

constexpr auto kActivityHeadings = std::to_array<std::string_view>({
    "Run a sweep",
    "Check a model's calls",
    "Read the results",
    "Find the causes",
    "See what changed",
    "Keep and exchange results",
});

constexpr auto kPurposeHeadings = std::to_array<std::string_view>({
    "Arguments",
    "Which vectors",
    "Options",
    "Which results",
    "Which device",
    "More ways to choose vectors",
    "Cards and time limits",
    "Rules and verdicts",
    "Compiling kernels",
    "Labels",
    "For the built-in model, and for tests",
});

std::string help_line(std::string_view name, std::size_t width, std::string_view words) {
    return fmt::format("  {:<{}} {}\n", name, width, words);
}

}  // namespace

std::string format_overview(const std::vector<CommandHelp>& commands) {
    constexpr std::size_t kNameWidth = 10;
    std::string text =
        "Sweeps TT-NN's unary ops over shapes, layouts and shardings, and says what breaks them.\n\n"
        "Usage: sweep COMMAND [FLAGS]\n";
    for (std::size_t index = 0; const std::string_view heading : kActivityHeadings) {
        text += fmt::format("\n{}:\n", heading);
        for (const CommandHelp& command : commands) {
            if (command.activity == static_cast<Activity>(index)) {
                text += help_line(command.name, kNameWidth, command.summary);
            }
        }
        ++index;
    }
    return text + "\n`sweep help COMMAND` gives a command's flags, and `sweep --version` the release.\n";
}

std::string format_command_help(const CommandHelp& command, const std::vector<FlagHelp>& flags) {
    constexpr std::size_t kFlagWidth = 24;
    std::string usage = fmt::format("sweep {} [FLAGS]", command.name);
    std::string groups;
    for (std::size_t index = 0; const std::string_view heading : kPurposeHeadings) {
        std::string lines;
        for (const FlagHelp& flag : flags) {
            if (flag.purpose == static_cast<Purpose>(index)) {
                lines += help_line(flag.usage, kFlagWidth, flag.words);
                usage += flag.purpose == Purpose::kArguments ? " " + flag.usage : "";
            }
        }
        groups += lines.empty() ? "" : fmt::format("\n{}:\n{}", heading, lines);
        ++index;
    }
    return fmt::format("{}.\n\nUsage: {}\n\nExample:\n  sweep {}{}{}\n{}", command.summary, usage, command.name,
                       command.example.empty() ? "" : " ", command.example, groups);
}

}  // namespace sweep

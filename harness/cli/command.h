// Declaring a subcommand. CLI11 stays behind this header, because it is slow to compile in every command's file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/help.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace sweep {

enum ExitStatus : int {
    kExitOk = 0,
    kExitFailures = 1,
    kExitBadInput = 2,
    kExitIncomplete = 3,
    kExitNothingToRun = 4,
    // These two are for `git bisect run`.
    kExitSkipCommit = 125,
    kExitAbortBisection = 128,
};

class Flags {
public:
    // What is declared is also appended to `help`.
    Flags(CLI::App& app, std::vector<FlagHelp>& help) : app_(app), help_(help) {}

    // The same command's flags, to declare those of another purpose than its own.
    Flags about(Purpose purpose) const;

    // `name` is "--flag", or "NAME" for a positional argument. A list is a flag that may be repeated.
    void add(const char* name, bool& value, const char* help);
    void add(const char* name, std::string& value, const char* help);
    void add(const char* name, std::vector<std::string>& values, const char* help);
    void add(const char* name, std::int64_t& value, const char* help, std::int64_t least, std::int64_t most);
    void add(const char* name, std::optional<std::int64_t>& value, const char* help, std::int64_t least,
             std::int64_t most);
    void add(const char* name, std::vector<std::int64_t>& values, const char* help, std::int64_t least,
             std::int64_t most);
    void add(const char* name, std::optional<double>& value, const char* help, double least, double most);
    // The values of these two must not be empty, as that of an unset variable is.
    void add_file(const char* name, std::string& value, const char* help);
    void add_run(const char* name, std::string& value, const char* help);
    // A flag that may be repeated, and takes several names with commas between them.
    void add_names(const char* name, std::vector<std::string>& values, const char* help);
    // A flag that takes every word up to the next flag.
    void add_several(const char* name, std::vector<std::string>& values, const char* help);
    void require(const char* name);

private:
    void add_non_empty(const char* name, std::string& value, const char* help, const char* what, const char* type);
    void describe(const CLI::Option* option);

    CLI::App& app_;
    std::vector<FlagHelp>& help_;
    Purpose purpose_ = Purpose::kOwn;
};

class Command {
public:
    virtual ~Command() = default;
    virtual void declare(Flags& flags) = 0;
    virtual ExitStatus run() = 0;
};

void register_command(const CommandHelp& help, std::unique_ptr<Command> command);

// A command's file ends with one of these.
template <typename SomeCommand>
struct Registration {
    explicit Registration(const CommandHelp& help) noexcept { register_command(help, std::make_unique<SomeCommand>()); }
};

// Ends text for people with the likely next command, on a line that can be pasted. Not for output that is data.
void suggest(std::string_view command);

// The flags that the command was given, each after a space and quoted for a shell.
std::string typed_flags();

// Throws InputError for bad usage.
ExitStatus run_command_line(int argc, char** argv);

}  // namespace sweep

// Declaring a subcommand. CLI11 stays behind this header, because it is slow to compile in every command's file.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "results/store/runs.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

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
    explicit Flags(CLI::App& app) : app_(app) {}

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
    // A flag whose value must not be empty, as that of an unset variable is.
    void add_file(const char* name, std::string& value, const char* help);
    // A flag that takes every word up to the next flag.
    void add_several(const char* name, std::vector<std::string>& values, const char* help);
    void require(const char* name);

private:
    CLI::App& app_;
};

class Command {
public:
    virtual ~Command() = default;
    virtual void declare(Flags& flags) = 0;
    virtual ExitStatus run() = 0;
};

void register_command(const char* name, const char* summary, std::unique_ptr<Command> command);

// A command's file ends with one of these. An empty summary hides the command from --help.
template <typename SomeCommand>
struct Registration {
    Registration(const char* name, const char* summary) noexcept {
        register_command(name, summary, std::make_unique<SomeCommand>());
    }
};

// Throws InputError for bad usage.
ExitStatus run_command_line(int argc, char** argv);

// --db and --run, for the commands that read a run.
struct RunChoice {
    std::string database{kDefaultDatabase};
    std::optional<std::int64_t> run{};

    void declare_database(Flags& flags);
    void declare(Flags& flags);
};

}  // namespace sweep

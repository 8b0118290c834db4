#include "harness/cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <limits>
#include <map>

#include "shard_spec/error.h"

namespace sweep {
namespace {

struct Entry {
    const char* summary;
    std::unique_ptr<Command> command;
};

std::map<std::string_view, Entry>& commands() {
    static std::map<std::string_view, Entry> entries;
    return entries;
}

// CLI11's own conversion reads "010" as octal, and lets NaN through a range.
template <typename Number>
Number parse_number(const char* name, const std::string& text, Number least, Number most) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || !(value >= least && value <= most)) {
        throw InputError(fmt::format("{} must be a {}number from {} to {}, not {}", name,
                                     std::is_integral_v<Number> ? "whole " : "", least, most, quote(text)));
    }
    return value;
}

template <typename Target, typename Number>
CLI::Option* add_number(CLI::App& app, const char* name, Target& value, const char* help, Number least, Number most) {
    const auto set = [=, &value](const std::string& text) { value = parse_number(name, text, least, most); };
    return app.add_option_function<std::string>(name, set, help)->type_name("N");
}

}  // namespace

void Flags::add(const char* name, bool& value, const char* help) {
    app_.add_flag(name, value, help);
}

void Flags::add_file(const char* name, std::string& value, const char* help) {
    const auto set = [name, &value](const std::string& text) {
        if ((value = text).empty()) {
            throw InputError(fmt::format("{} needs the name of a file, and was given an empty one", name));
        }
    };
    app_.add_option_function<std::string>(name, set, help)->type_name("FILE");
}

void Flags::add(const char* name, std::string& value, const char* help) {
    app_.add_option(name, value, help)->capture_default_str();
}

void Flags::add(const char* name, std::vector<std::string>& values, const char* help) {
    CLI::Option* option = app_.add_option(name, values, help);
    option->allow_extra_args(option->get_positional());
}

void Flags::add(const char* name, std::int64_t& value, const char* help, std::int64_t least, std::int64_t most) {
    add_number(app_, name, value, help, least, most)->default_str(std::to_string(value));
}

void Flags::add(const char* name, std::optional<std::int64_t>& value, const char* help, std::int64_t least,
                std::int64_t most) {
    add_number(app_, name, value, help, least, most);
}

void Flags::add(const char* name, std::vector<std::int64_t>& values, const char* help, std::int64_t least,
                std::int64_t most) {
    const auto set = [=, &values](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            values.push_back(parse_number(name, text, least, most));
        }
    };
    CLI::Option* option = app_.add_option_function<std::vector<std::string>>(name, set, help)->type_name("N");
    option->allow_extra_args(option->get_positional());
}

void Flags::add(const char* name, std::optional<double>& value, const char* help, double least, double most) {
    add_number(app_, name, value, help, least, most);
}

void Flags::add_several(const char* name, std::vector<std::string>& values, const char* help) {
    app_.add_option(name, values, help);
}

void Flags::require(const char* name) {
    app_.get_option(name)->required();
}

void register_command(const char* name, const char* summary, std::unique_ptr<Command> command) {
    commands()[name] = {summary, std::move(command)};
}

ExitStatus run_command_line(int argc, char** argv) {
    CLI::App app("Sweeps TT-NN's unary ops over shapes, layouts and shardings, and says what breaks them.", "sweep");
    app.set_version_flag("--version", "sweep " SWEEP_VERSION);
    app.require_subcommand(1);
    std::vector<std::string_view> names;
    for (auto& [name, entry] : commands()) {
        CLI::App* subcommand = app.add_subcommand(std::string(name), entry.summary);
        if (*entry.summary == '\0') {
            subcommand->group("");
        } else {
            names.push_back(name);
        }
        Flags flags(*subcommand);
        entry.command->declare(flags);
    }
    if (argc > 1 && argv[1][0] != '-' && !commands().contains(argv[1])) {
        throw_unknown("command", argv[1], names);
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return kExitOk;
    } catch (const CLI::ParseError& error) {
        const bool unknown_flag = app.get_subcommands().empty() && argc > 1;
        throw InputError(fmt::format("{}; see --help", unknown_flag ? "unknown flag " + quote(argv[1]) : error.what()));
    }
    return commands().at(app.get_subcommands().front()->get_name()).command->run();
}

void RunChoice::declare_database(Flags& flags) {
    flags.add("--db", database, "The results database");
}

void RunChoice::declare(Flags& flags) {
    declare_database(flags);
    flags.add("--run", run, "The run's number; by default the latest", 1, std::numeric_limits<std::int32_t>::max());
}

}  // namespace sweep

#include "harness/cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <map>

#include "results/reports/wording.h"
#include "results/store/runs.h"
#include "shard_spec/comma_list.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

struct Entry {
    CommandHelp help;
    std::unique_ptr<Command> command;
    std::vector<FlagHelp> flags{};
};

std::map<std::string_view, Entry>& commands() {
    static std::map<std::string_view, Entry> entries;
    return entries;
}

std::vector<std::string>& typed_words() {
    static std::vector<std::string> words;
    return words;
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

// The commands that most users start with come first, and the others by name.
std::vector<CommandHelp> listed_commands() {
    constexpr auto kFirst = std::to_array<std::string_view>({"run", "record", "report", "triage", "ticket", "diff"});
    std::vector<CommandHelp> all;
    for (const auto& [name, entry] : commands()) {
        all.insert(all.end(), entry.help.activity == Activity::kHidden ? 0 : 1, entry.help);
    }
    std::ranges::stable_sort(all, {}, [&](const CommandHelp& help) { return std::ranges::find(kFirst, help.name); });
    return all;
}

Entry& command_named(std::string_view name) {
    if (!commands().contains(name)) {
        std::vector<std::string_view> names;
        std::ranges::transform(listed_commands(), std::back_inserter(names), &CommandHelp::name);
        throw_unknown("command", name, names);
    }
    return commands().at(name);
}

// Throws InputError, with the nearest flag, for the first word that looks like a flag and is none.
void check_flag_names(const Entry& entry) {
    std::vector<std::string_view> names;
    for (const FlagHelp& flag : entry.flags) {
        const std::string_view usage = flag.usage;
        names.insert(names.end(), usage.starts_with("--") ? 1 : 0, usage.substr(0, usage.find(' ')));
    }
    for (const std::string_view word : typed_words()) {
        const std::string_view name = word.substr(0, word.find('='));
        if (name == "--") {
            return;
        }
        if (name.starts_with("--") && std::ranges::count(names, name) == 0) {
            throw_unknown("flag", name, names);
        }
    }
}

bool asks_for_help(std::string_view word) {
    return word == "help" || word == "--help" || word == "-h";
}

}  // namespace

Flags Flags::about(Purpose purpose) const {
    Flags others = *this;
    others.purpose_ = purpose;
    return others;
}

void Flags::describe(const CLI::Option* option) {
    const bool is_argument = option->get_positional();
    const std::string value = is_argument || option->get_expected_min() == 0 ? "" : " " + option->get_type_name();
    const std::string usual = option->get_default_str();
    help_.push_back({option->get_name() + value,
                     option->get_description() + (usual.empty() ? "" : "; by default " + usual),
                     is_argument ? Purpose::kArguments : purpose_});
}

void Flags::add(const char* name, bool& value, const char* help) {
    describe(app_.add_flag(name, value, help));
}

void Flags::add_non_empty(const char* name, std::string& value, const char* help, const char* what, const char* type) {
    const auto set = [name, what, &value](const std::string& text) {
        if ((value = text).empty()) {
            throw InputError(fmt::format("{} needs the name of a {}, and was given an empty one", name, what));
        }
    };
    describe(app_.add_option_function<std::string>(name, set, help)->type_name(type));
}

void Flags::add_file(const char* name, std::string& value, const char* help) {
    add_non_empty(name, value, help, "file", "FILE");
}

void Flags::add_run(const char* name, std::string& value, const char* help) {
    add_non_empty(name, value, help, "run", "RUN");
}

void Flags::add(const char* name, std::string& value, const char* help) {
    describe(app_.add_option(name, value, help)->capture_default_str());
}

void Flags::add(const char* name, std::vector<std::string>& values, const char* help) {
    CLI::Option* option = app_.add_option(name, values, help);
    describe(option->allow_extra_args(option->get_positional()));
}

void Flags::add_names(const char* name, std::vector<std::string>& values, const char* help) {
    const auto set = [&values](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            // A list with no name is then refused as an unknown one, and does not stand for "all".
            const std::vector<std::string> names = split_at_commas(text);
            std::ranges::copy(names.empty() ? std::vector{text} : names, std::back_inserter(values));
        }
    };
    describe(app_.add_option_function<std::vector<std::string>>(name, set, help)
                 ->type_name("NAME,...")
                 ->allow_extra_args(false));
}

void Flags::add(const char* name, std::int64_t& value, const char* help, std::int64_t least, std::int64_t most) {
    describe(add_number(app_, name, value, help, least, most)->default_str(std::to_string(value)));
}

void Flags::add(const char* name, std::optional<std::int64_t>& value, const char* help, std::int64_t least,
                std::int64_t most) {
    describe(add_number(app_, name, value, help, least, most));
}

void Flags::add(const char* name, std::vector<std::int64_t>& values, const char* help, std::int64_t least,
                std::int64_t most) {
    const auto set = [=, &values](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            values.push_back(parse_number(name, text, least, most));
        }
    };
    describe(
        app_.add_option_function<std::vector<std::string>>(name, set, help)->type_name("N")->allow_extra_args(false));
}

void Flags::add(const char* name, std::optional<double>& value, const char* help, double least, double most) {
    describe(add_number(app_, name, value, help, least, most));
}

void Flags::add_several(const char* name, std::vector<std::string>& values, const char* help) {
    describe(app_.add_option(name, values, help));
}

void Flags::require(const char* name) {
    app_.get_option(name)->required();
}

void register_command(const CommandHelp& help, std::unique_ptr<Command> command) {
    commands()[help.name] = {help, std::move(command)};
}

void suggest(std::string_view command) {
    if (std::getenv("SWEEP_NO_NEXT") == nullptr) {
        fmt::print("\nNext:\n  {}\n", printable(command));
    }
}

std::string typed_flags() {
    std::string text;
    for (const std::string& word : typed_words()) {
        text += " " + shell_word(word);
    }
    return text;
}

ExitStatus run_command_line(int argc, char** argv) {
    std::vector<std::string> words(argv + 1, argv + argc);
    if (words.empty()) {
        throw InputError("say what to do; `sweep help` lists the commands");
    }
    if (words[0] == "--version") {
        fmt::print("sweep {}\n", SWEEP_VERSION);
        return kExitOk;
    }
    if (asks_for_help(words[0])) {
        if (words.size() == 1 || asks_for_help(words[1])) {
            fmt::print("{}", format_overview(listed_commands()));
            return kExitOk;
        }
        words = {words[1], "--help"};
    }
    if (words[0].starts_with('-')) {
        throw InputError(
            fmt::format("unknown flag {}; a command comes first, and `sweep help` lists them", quote(words[0])));
    }
    Entry& entry = command_named(words[0]);
    typed_words().assign(words.begin() + 1, words.end());
    CLI::App app;
    Flags flags(app, entry.flags);
    entry.command->declare(flags);
    try {
        // CLI11 takes the words from the back.
        app.parse(std::vector(typed_words().rbegin(), typed_words().rend()));
    } catch (const CLI::Success&) {
        fmt::print("{}", format_command_help(entry.help, entry.flags));
        return kExitOk;
    } catch (const CLI::ParseError& error) {
        check_flag_names(entry);
        throw InputError(fmt::format("{}; see `sweep help {}`", error.what(), entry.help.name));
    }
    return entry.command->run();
}

}  // namespace sweep

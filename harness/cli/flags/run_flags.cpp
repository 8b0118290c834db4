#include "harness/cli/flags/run_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "harness/investigate/subject.h"
#include "shard_spec/error.h"

namespace sweep {

Run run_named(Database& database, const std::string& name) {
    std::vector<Run> runs = all_runs(database);
    for (const Run& run : runs) {
        if (name.substr(std::min(name.find_first_not_of('0'), name.size())) == std::to_string(run.number)) {
            return run;
        }
    }
    std::erase_if(runs, [&](const Run& run) { return run.night != name && std::ranges::count(run.tags, name) == 0; });
    if (runs.empty()) {
        const bool is_number = name.find_first_not_of("0123456789") == std::string::npos;
        throw InputError(fmt::format("{} holds no run {}; `sweep runs` lists them", database.getFilename(),
                                     is_number ? name : "with the tag or night " + quote(name)));
    }
    if (runs.size() > 1) {
        fmt::print(stderr, "note: {} runs are labelled {}, and this is the latest, run {}\n", runs.size(), quote(name),
                   runs.back().number);
    }
    return runs.back();
}

void RunChoice::declare_database(Flags& flags) {
    flags.about(Purpose::kRuns).add("--db", database, "The results database");
}

void RunChoice::declare(Flags& flags) {
    flags.about(Purpose::kRuns).add_run("--run", name, "The run's number, tag or night; by default the latest");
    declare_database(flags);
}

Run RunChoice::find(Database& opened) const {
    return name.empty() ? find_run(opened) : run_named(opened, name);
}

std::optional<std::int64_t> RunChoice::number(Database& opened) const {
    return name.empty() ? std::nullopt : std::optional(find(opened).number);
}

std::string RunChoice::command(std::string_view words, const Run& run) const {
    return command(fmt::format("{} --run {}", words, run.number));
}

std::string RunChoice::command(std::string_view words) const {
    return fmt::format("sweep {}{}", words, database_flag(database));
}

}  // namespace sweep

// How the command line names a stored run: by its number, one of its tags, or its night.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "harness/cli/command.h"
#include "results/store/runs.h"

namespace sweep {

// A number comes before a label that looks like one. Of several runs with one label, it is the latest, and a note says
// so. Throws InputError.
Run run_named(Database& database, const std::string& name);

// --db and --run.
struct RunChoice {
    std::string database{kDefaultDatabase};
    // Empty for the latest.
    std::string name{};

    void declare_database(Flags& flags);
    void declare(Flags& flags);

    Run find(Database& opened) const;
    // Empty if no run was named.
    std::optional<std::int64_t> number(Database& opened) const;
    // "sweep triage --run 3 --db night.db", for `words` "triage".
    std::string command(std::string_view words, const Run& run) const;
    std::string command(std::string_view words) const;
};

}  // namespace sweep

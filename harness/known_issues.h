// The user's own knowledge: vectors to skip, and failures to expect. docs/running.md has the file's format.
#pragma once

#include <filesystem>

#include "results/condition.h"
#include "sweeps/json_input.h"
#include "sweeps/legality.h"

namespace sweep {

class KnownIssues {
public:
    KnownIssues() = default;
    // Throws InputError.
    explicit KnownIssues(const std::filesystem::path& path);

    // A sentence for each op or dtype that an entry names and that does not exist.
    const std::vector<std::string>& warnings() const { return warnings_; }

    std::optional<Rejection> skips(const Vector& vector, const RunFacts& run) const;
    bool expects_failures() const { return !expected_.empty(); }
    // Sets Result::expected for a failure that an entry excuses, and for a pass where one expects a failure. A failure
    // past an entry's bounds stays red, with a warning that says so.
    void apply(const Vector& vector, const RunFacts& run, Result& result) const;

private:
    struct Entry {
        Condition where;
        // The reason and the ticket.
        std::string label;
        std::optional<Status> status{};
        std::optional<Stage> stage{};
        std::optional<double> max_abs_error{};
        std::optional<double> max_ulp_error{};
        std::optional<double> max_wrong{};

        // Why the entry does not stretch to this failure; empty if it does.
        std::string excess(const Result& result) const;
    };

    static Entry parse_entry(const Json& json, Condition::Scope scope);

    std::vector<Entry> skipped_;
    std::vector<Entry> expected_;
    std::vector<std::string> warnings_;
};

}  // namespace sweep

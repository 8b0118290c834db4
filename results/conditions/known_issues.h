// The user's own knowledge: vectors to skip, and failures to expect. docs/known-issues.md has the file's format.
#pragma once

#include <filesystem>

#include "results/conditions/condition.h"
#include "results/conditions/expected_failure.h"
#include "results/conditions/known_target.h"
#include "sweeps/json/json_input.h"
#include "sweeps/releases/legality.h"

namespace sweep {

constexpr std::size_t kMaxKnownIssuesBytes = std::size_t{1} << 20U;

// An expected failure whose condition a vector meets, before it has run.
struct Expectation {
    std::string label{};
    // False if the condition also reads the result's message.
    bool is_certain = true;
    // The finite inputs, 0 or normal, that go wrong. Empty if the entry does not say.
    std::optional<std::vector<Interval>> wrong_inputs{};
};

class KnownIssues {
public:
    KnownIssues() = default;
    // Each source is a path, or else the name of a file that is shipped in the program. Throws InputError.
    explicit KnownIssues(const std::vector<std::string>& sources);

    // A sentence for each file of another target, and for each op or dtype that an entry names and that does not exist.
    std::vector<std::string> notes(const RunFacts& run) const;

    // A JSON list of the labels of the flaky entries, which no other entry has. Empty if there are none.
    std::string flaky_labels() const;

    // JSON lists for Exclusions, or empty: the skips, and the entries that expect a hang or a stray access.
    std::string skips() const { return list_json(skips_); }
    std::string hazards() const { return list_json(hazards_); }

    // A hash of the entries, whatever their spelling. Empty if there are none.
    const std::string& fingerprint() const { return fingerprint_; }

    bool expects_failures() const { return !expected_.empty(); }
    // Sets Result::expected for a failure that an entry excuses, and for a pass where one expects a failure. A failure
    // past an entry's bounds stays red, with a warning that says so. Regressions has the last word.
    void apply(const Vector& vector, const RunFacts& run, Result& result) const;

    std::vector<Expectation> expectations(const Vector& vector, const RunFacts& run) const;
    // Whether any of the files is for this target.
    bool speaks_of(const RunFacts& run) const;

    // All the files that are shipped in the program.
    static KnownIssues shipped();

private:
    struct File {
        std::string name;
        KnownTarget target{};
    };

    struct Exclusion {
        std::string where;
        std::string label;
        // An index into files_.
        std::size_t file;
        ExpectedFailure::Names ops{};
    };

    void read(const std::string& name, std::string_view text);
    void warn_of_unknown_names(const Exclusion& entry, const std::string& title);

    std::string list_json(const std::vector<Exclusion>& entries) const;
    bool holds_for(std::size_t file, const RunFacts& run) const;

    std::vector<File> files_;
    std::vector<Exclusion> skips_;
    // Each condition has the index of its entry.
    ConditionList expected_conditions_{Condition::Scope::kResult};
    std::vector<ExpectedFailure> expected_;
    // For each entry whose condition names the message: that it is neither true nor false without one.
    ConditionList undecided_conditions_{Condition::Scope::kResult};
    std::vector<std::size_t> undecided_entries_;
    std::vector<Exclusion> hazards_;
    std::vector<std::string> warnings_;
    std::string fingerprint_;
};

// KnownIssues::hazards() of all the files that are shipped in the program.
std::string shipped_hazards();

}  // namespace sweep

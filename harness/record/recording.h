// A program's calls as vectors: each distinct one once, with its call sites, its count and the range of its inputs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "harness/record/journal.h"
#include "sweeps/vector/vector.h"

namespace sweep {

class Recording {
public:
    // From the journals of the folder. A call site under the current folder is named from there.
    explicit Recording(const std::filesystem::path& folder);

    // Whether any process imported ttnn under the recorder.
    bool saw_ttnn() const { return summary_.processes > 0; }
    std::int64_t distinct_calls() const { return std::ssize(calls_); }
    std::int64_t all_calls() const;

    // JSON Lines, in the order of the first calls.
    std::string text() const;
    // Sentences on each kind of call that is left out, on inputs that were not read, and on the recorder's failures.
    std::vector<std::string> remarks() const;

private:
    struct Tally {
        std::set<std::pair<std::string, std::int64_t>> sites{};
        std::int64_t count = 0;

        void add(const JournalCall& call);
        std::vector<std::string> site_names() const;
    };

    struct Entry : Tally {
        Vector vector{};
        SeenValues seen{};
        std::int64_t reads = 0;
    };

    void add(const JournalCall& call);
    void add(const JournalCall& call, const CallPart& part);

    std::vector<Entry> calls_;
    std::map<VectorId, std::size_t> places_;
    // By the function and the reason.
    std::map<std::pair<std::string, std::string>, Tally> left_out_;
    JournalSummary summary_;
};

// Whether the file is empty, or holds nothing but lines that Recording::text() could have given.
bool is_recording(const std::filesystem::path& path);

}  // namespace sweep

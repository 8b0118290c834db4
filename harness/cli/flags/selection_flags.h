// The flags that choose vectors.
#pragma once

#include <optional>
#include <unordered_set>
#include "harness/cli/command.h"
#include "harness/cli/flags/op_flags.h"
#include "results/conditions/condition.h"
#include "sweeps/suites/selection.h"

namespace sweep {

struct SelectionFlags {
    Selection selection{};
    OpFlags ops{};
    // Prefixes of the ids of stored vectors.
    std::vector<std::string> vector_ids{};
    // For --last-failed: these stored vectors are the selection, less any that --op, --dtype or the like shut out.
    std::optional<std::vector<std::string>> stored_only{};
    std::string where{};
    // "K/N"
    std::string partition{};
    std::string split{};
    // For `explain`, which answers each line of a file.
    bool keep_duplicates = false;

    struct Outcome {
        // Of the set of vectors before partitioning, whatever their order.
        std::string selection_hash{};
        int partition_index = 1;
        int partition_count = 1;
    };

    void declare(Flags& flags);
    // Before anything else. With nothing else to sweep, the ops of --ops are selected. Throws InputError.
    void read_ops(bool may_select = true);
    // For a command with a device, after read_ops(): see OpFlags::connect.
    void connect_ops(const std::string& database, const DeviceOptions& options);

    // Throws InputError for the mistakes that show by the first vector, on any chip.
    void check(const std::string& database) const;
    // The ids that the quick suite has for the same ops, if a suite is swept at all.
    std::unordered_set<VectorId> quick_ids(const Chip& chip) const;

    // Hands over each vector once. `database` is opened only for --vector. Throws InputError, perhaps after some
    // vectors have been handed over, so store nothing until it returns. A selection that holds nothing is no error.
    // `sites` gets those of a file's line, or those that the database has for a stored vector.
    Outcome for_each(const Chip& chip, const std::string& database, const RunFacts& run,
                     const std::function<void(Vector&&, VectorId)>& take, CallSites* sites = nullptr) const;
};

}  // namespace sweep

// The flags that choose vectors.
#pragma once

#include "harness/cli/command.h"
#include "results/conditions/condition.h"
#include "sweeps/suites/selection.h"

namespace sweep {

struct SelectionFlags {
    Selection selection{};
    // Prefixes of the ids of stored vectors.
    std::vector<std::string> vector_ids{};
    std::string where{};
    // "K/N"
    std::string partition{};
    // For `explain`, which answers each line of a file.
    bool keep_duplicates = false;

    struct Outcome {
        // Of the set of vectors before partitioning, whatever their order.
        std::string selection_hash{};
        int partition_index = 1;
        int partition_count = 1;
    };

    void declare(Flags& flags);

    // Throws InputError for the mistakes that show by the first vector, on any chip.
    void check(const std::string& database) const;
    // Hands over each vector once. `database` is opened only for --vector. Throws InputError, perhaps after some
    // vectors have been handed over, so store nothing until it returns. A selection that holds nothing is no error.
    Outcome for_each(const Chip& chip, const std::string& database, const RunFacts& run,
                     const std::function<void(Vector&&, VectorId)>& take) const;
};

}  // namespace sweep

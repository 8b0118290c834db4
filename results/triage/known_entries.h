// Findings as entries of the file that `sweep run --known` reads.
#pragma once

#include <filesystem>

#include "results/triage/triage.h"

namespace sweep {

// Adds expected failures for each finding that the run did not expect and the file does not hold, and returns how
// many. The file is made if it is missing. Throws InputError, with the file untouched, if it is not such a file.
std::size_t write_known_entries(const std::filesystem::path& path, Database& database, std::int64_t run,
                                const Triage& triage, const std::string& ticket);

}  // namespace sweep

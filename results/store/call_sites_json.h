// The call sites that a result keeps, if its vector came from a recording.
#pragma once

#include <string>
#include <vector>

#include "results/store/store.h"

namespace sweep {

// For Result::call_sites, which is empty if there are none.
std::string call_sites_json(const std::vector<std::string>& sites);
std::vector<std::string> call_sites_of(const Result& result);

// As the latest run that has any for the vector knew them.
std::vector<std::string> stored_call_sites(Database& database, VectorId id);

}  // namespace sweep

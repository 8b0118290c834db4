// Where a program made a call, as "model.py:12".
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sweeps/json/json_input.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// They are no part of a vector, so that an edit of the program changes no id.
using CallSites = std::unordered_map<VectorId, std::vector<std::string>>;

// Adds those of `more` that `sites` lacks.
void add_call_sites(std::vector<std::string>& sites, std::span<const std::string> more);

// From a list of texts, or one text. Throws InputError.
std::vector<std::string> parse_call_sites(const Json& json);

// "a.py:3, a.py:7, b.py:1 and 4 more"
std::string name_call_sites(std::span<const std::string> sites);

}  // namespace sweep

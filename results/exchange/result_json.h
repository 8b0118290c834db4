// A result as a line of our own JSON Lines.
#pragma once

#include "results/store/runs.h"
#include "results/store/store.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The fields of a run that each line repeats, so that a line cut out of an export still says what ran.
using RunField = std::pair<const char*, std::string Run::*>;
constexpr auto kRunFields = std::to_array<RunField>({{"device", &Run::device},
                                                     {"platform", &Run::platform},
                                                     {"arch", &Run::arch},
                                                     {"board", &Run::board},
                                                     {"grid", &Run::grid},
                                                     {"chip", &Run::chip},
                                                     {"runtime", &Run::runtime},
                                                     {"runtime_commit", &Run::runtime_commit},
                                                     {"series", &Run::series}});
// The one that is a number.
constexpr const char* kUsableL1Field = "usable_l1_bytes";

Json result_json(const Run& run, const StoredResult& stored);

// Only `status` is needed, and keys that name no field are passed over. Throws InputError.
Result parse_result(const Json& line);

}  // namespace sweep

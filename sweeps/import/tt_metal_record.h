// The parameters of one of tt-metal's records, under one spelling, to be used up one by one. Throws InputError.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "sweeps/json/json_input.h"

namespace sweep {

// Bookkeeping and "__ABSENT__" are dropped, and every value is plain data. What `input_spec` holds stands beside the
// rest, and a tensor under the name N becomes N_shape, N_dtype, N_layout, N_memory_config and so on.
class TtMetalRecord {
public:
    using Names = std::vector<std::string>;

    explicit TtMetalRecord(const Json& parameters);

    // The first of these that is not None, else None if one is. Others that say the same are used up with it.
    std::optional<Json> take_or_none(const Names& names);
    // Empty for None too.
    std::optional<Json> take(const Names& names);
    Json require(const Names& names);
    bool take_flag(const std::string& name);

    // What has not been taken.
    const Json& rest() const { return rest_; }

private:
    void add(const std::string& name, Json value);

    Json rest_ = Json::object();
};

}  // namespace sweep

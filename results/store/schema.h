// The tables and views, and the steps from each released version of them to the next.
#pragma once

#include <string>
#include <vector>

#include "results/store/database.h"

namespace sweep {

int schema_version();

// Inside a transaction. Version 0 is an empty database.
void migrate(Database& database, int from_version);

// A field of Result as a column of `results`.
struct ResultColumn {
    std::string name;
    std::string type;
    // The column holds a key into `texts`, since messages repeat from night to night.
    bool is_shared_text;
};

// In the order of for_each_field.
const std::vector<ResultColumn>& result_columns();

}  // namespace sweep

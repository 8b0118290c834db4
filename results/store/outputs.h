// The `outputs` table: the residuals of accuracy vectors, compressed, and stored once by their content.
#pragma once

#include <string>

#include "results/store/database.h"
#include "results/store/result.h"

namespace sweep {

// Few enough bits for any reader of JSON to keep them all.
std::int64_t content_hash(const void* bytes, std::size_t size);

// Sets the result's `output` and `output_key`.
void attach_output(Result& result, std::string_view residuals);

// As Result::output has it. Empty if the database lacks it, as after an import.
std::string stored_output(Database& database, std::int64_t key);

// The residuals again. Empty if the database lacks them, or they are damaged.
std::string stored_residuals(Database& database, std::int64_t key);

}  // namespace sweep

// Small phrases that many reports share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/store/result.h"

namespace sweep {

// The first line of a text from a device or a file, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

// "1 vector", "1,024 vectors"
std::string counted(std::int64_t count, std::string_view noun);

// "a, b or c", with `last` in place of "or".
std::string listed(std::vector<std::string> words, std::string_view last);

// "abs, acos, acosh, asin, asinh and 85 more ops"
std::string name_ops(const std::vector<std::string>& ops);

// "fail at download"
std::string describe_outcome(Status status, std::optional<Stage> stage);

}  // namespace sweep

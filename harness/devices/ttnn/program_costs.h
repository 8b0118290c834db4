// The cost of the programs that a worker has launched, each counted once.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sweep {

class ProgramCosts {
public:
    // The instructions a tile of the math threads in these files, together. Empty if one cannot be told, or with none.
    std::optional<std::int64_t> of(const std::vector<std::string>& paths);

private:
    std::map<std::string, std::optional<std::int64_t>> by_path_;
};

}  // namespace sweep

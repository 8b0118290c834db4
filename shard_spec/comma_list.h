// Flags that take several names.
#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace sweep {

// Without the empty ones.
inline std::vector<std::string> split_at_commas(const std::string& text) {
    std::vector<std::string> names;
    std::istringstream stream(text);
    for (std::string name; std::getline(stream >> std::ws, name, ',');) {
        if (!name.empty()) {
            names.push_back(name);
        }
    }
    return names;
}

}  // namespace sweep

#include "sweeps/import/call_sites.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace sweep {

void add_call_sites(std::vector<std::string>& sites, std::span<const std::string> more) {
    for (const std::string& site : more) {
        if (std::ranges::find(sites, site) == sites.end()) {
            sites.push_back(site);
        }
    }
}

std::vector<std::string> parse_call_sites(const Json& json) {
    std::vector<std::string> sites;
    for (const Json& site : json.is_string() ? Json::array({json}) : as_array(json, "call_sites")) {
        sites.push_back(as_text(site, "a call site"));
    }
    return sites;
}

std::string name_call_sites(std::span<const std::string> sites) {
    constexpr std::size_t kMostNamed = 8;
    const std::size_t named = std::min(sites.size(), kMostNamed);
    return fmt::format("{}{}", fmt::join(sites.first(named), ", "),
                       named < sites.size() ? fmt::format(" and {} more", sites.size() - named) : "");
}

}  // namespace sweep

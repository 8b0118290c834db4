#include "results/store/damage_json.h"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "sweeps/json/json_input.h"

namespace sweep {

std::string damage_json(const Damage& damage) {
    Json json{{"pattern", damage.pattern},
              {"words", damage.words},
              {"classes", damage.classes},
              {"cores", Json::array()},
              {"intervals", Json::array()}};
    for (const Core& core : damage.cores) {
        json["cores"].push_back({core.x, core.y});
    }
    for (const Interval& interval : damage.intervals) {
        json["intervals"].push_back({interval.low, interval.high});
    }
    return dump_json(json);
}

std::optional<Damage> parse_damage(std::string_view text) {
    if (text.empty()) {
        return std::nullopt;
    }
    try {
        const Json json = parse_json(text);
        Damage damage{json.at("pattern"), json.at("words"), {}, json.at("classes"), {}};
        for (const Json& core : json.at("cores")) {
            damage.cores.push_back({core.at(0), core.at(1)});
        }
        for (const Json& interval : json.at("intervals")) {
            damage.intervals.push_back({interval.at(0), interval.at(1)});
        }
        return damage;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

std::vector<std::string> damage_names(const std::optional<Damage>& damage) {
    std::vector<std::string> names{damage ? damage->pattern : "none"};
    if (damage && damage->words.ends_with("the input comes back unchanged")) {
        names.emplace_back("unchanged");
    }
    return names;
}

std::vector<Interval> wrong_inputs(const std::optional<Damage>& damage, std::string_view worst) {
    std::vector<Interval> inputs = damage ? damage->intervals : std::vector<Interval>{};
    const Json element = Json::parse(worst, nullptr, false);
    if (element.contains("input") && element["input"].is_number()) {
        if (const double input = element["input"]; std::abs(input) >= std::numeric_limits<float>::min()) {
            inputs.push_back({input, input});
        }
    }
    return inputs;
}

}  // namespace sweep

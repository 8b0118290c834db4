#include "harness/cli/text/known_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "results/reports/wording.h"

namespace sweep {
namespace {

// Empty if nothing is known to avoid it.
std::string describe_avoidance(const KnownFault& fault) {
    if (fault.other_form) {
        return fmt::format("with {}: {}", fault.other_form->change, describe(fault.other_form->vector));
    }
    return fault.safe_inputs ? fmt::format("with inputs above {:.6g} and below {:.6g}", fault.safe_inputs->low,
                                           fault.safe_inputs->high)
                             : "";
}

}  // namespace

std::string format_known_faults(const std::vector<KnownFault>& faults) {
    std::string text;
    for (const KnownFault& fault : faults) {
        const std::string avoidance = describe_avoidance(fault);
        text += fmt::format("  {:<9} {}\n  {:<9} {}\n", fault.is_certain ? "known" : "may meet", printable(fault.label),
                            "", avoidance.empty() ? "no other form of the call avoids it" : "avoided " + avoidance);
    }
    return text;
}

Json known_faults_json(const std::vector<KnownFault>& faults) {
    Json json{{"known", Json::array()}, {"maybe_known", Json::array()}, {"avoid", Json::array()}};
    for (const KnownFault& fault : faults) {
        json[fault.is_certain ? "known" : "maybe_known"].push_back(fault.label);
        if (const std::string words = describe_avoidance(fault); !words.empty()) {
            const std::optional<Interval>& inputs = fault.safe_inputs;
            json["avoid"].push_back(
                {{"reason", fault.label},
                 {"words", words},
                 {"vector", fault.other_form ? parse_json(canonical_json(fault.other_form->vector)) : Json()},
                 {"inputs", inputs ? Json::array({inputs->low, inputs->high}) : Json()}});
        }
    }
    return json;
}

}  // namespace sweep

#include "harness/devices/ttnn/last_words.h"

#include <algorithm>
#include <array>

namespace sweep {

std::optional<SimulatorStop> find_simulator_stop(std::string_view log) {
    constexpr std::string_view kPrefix = "ERROR: ";
    constexpr std::size_t kOwnFaults = 3;
    constexpr auto kCategories = std::to_array<std::string_view>(
        {"AssertionFailure", "SystemError", "ConfigurationError", "UnsupportedFunctionality",
         "UnimplementedFunctionality", "UntestedFunctionality", "MissingSpecification", "UndefinedBehavior",
         "NonContractualBehavior", "UnpredictableValueUsed"});
    std::optional<SimulatorStop> last;
    for (std::size_t at = log.find(kPrefix); at != std::string_view::npos; at = log.find(kPrefix, at + 1)) {
        const std::string_view line = log.substr(at, log.find('\n', at) - at);
        for (std::size_t index = 0; index < kCategories.size(); ++index) {
            if (line.substr(kPrefix.size()).starts_with(kCategories.at(index))) {
                last = {std::string(line), index < kOwnFaults};
            }
        }
    }
    return last;
}

bool reports_device_timeout(std::string_view text) {
    return text.find("TIMEOUT: device timeout") != std::string_view::npos;
}

bool reports_bad_alloc(std::string_view text) {
    return text.find("std::bad_alloc") != std::string_view::npos;
}

bool reports_card_in_use(std::string_view log) {
    return log.find("CHIP_IN_USE") != std::string_view::npos;
}

}  // namespace sweep

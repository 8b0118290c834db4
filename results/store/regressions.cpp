#include "results/store/regressions.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sweeps/json/json_input.h"

namespace sweep {

Regressions::Regressions(Database& database, const Run& run, std::int64_t number) : past_(database, run, number) {
    if (const auto flaky = run.settings.find("flaky"); flaky != run.settings.end()) {
        const Json labels = parse_json(flaky->second);
        for (const Json& label : as_array(labels, "the setting flaky")) {
            flaky_labels_.insert(as_text(label, "a flaky entry's reason"));
        }
    }
}

void Regressions::withdraw_excuse(VectorKey key, Result& result) {
    if (!result.went_wrong() || result.expected.empty() || flaky_labels_.contains(result.expected)) {
        return;
    }
    if (const std::optional<PastVerdict> last = past_.latest(key); last && !last->failed && !last->unstable) {
        result.warning = fmt::format(
            "it passed in run {}, so the expected failure {} does not excuse it unless the entry says \"flaky\": "
            "true{}{}",
            last->run->number, result.expected, result.warning.empty() ? "" : "; ", result.warning);
        result.expected.clear();
    }
}

}  // namespace sweep

#include "harness/cli/text/calls_text.h"

#include <fmt/core.h>

#include "results/reports/wording.h"
#include "results/store/call_sites_json.h"
#include "results/store/store.h"

namespace sweep {

std::string format_red_calls(Database& database, const Run& run) {
    std::string text;
    const auto add = [&](const StoredResult& stored) {
        const Result& result = stored.result;
        for (const std::string& site : call_sites_of(result)) {
            text +=
                fmt::format("{}: {} {} {}: {}\n", printable(site), stored.op, short_id(vector_id(stored.vector.json)),
                            result.unstable ? "unstable" : name_of(result.status), printable(result.message));
        }
    };
    for_each_result(database, run.number, add, "red AND call_sites IS NOT NULL");
    return text.empty() ? "" : "\nThe program's calls that failed:\n" + text;
}

}  // namespace sweep

#include "sweeps/selection.h"

#include "shard_spec/error.h"
#include "sweeps/vector_json.h"

namespace sweep {

void select_vectors(const Selection& selection, const VectorSink& take) {
    if (selection.vector_files.empty()) {
        throw InputError("this build has no suites; give --vectors FILE");
    }
    const VectorDefaults defaults{nullptr, static_cast<std::uint64_t>(selection.seed), selection.op_is_optional};
    for (const std::string& path : selection.vector_files) {
        read_json_lines(path, [&](const Json& line) { take(parse_vector(line, defaults)); });
    }
}

Criteria suite_criteria(const std::string& /*suite*/) {
    return {};
}

}  // namespace sweep

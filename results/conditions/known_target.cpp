#include "results/conditions/known_target.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "shard_spec/chip.h"
#include "shard_spec/error.h"
#include "sweeps/releases/release.h"

namespace sweep {
namespace {

std::string_view without_v(std::string_view version) {
    return version.substr(version.starts_with('v') || version.starts_with('V') ? 1 : 0);
}

// "0.81" starts "0.81.1" and "0.81rc2", and not "0.810".
bool starts_version(std::string_view start, std::string_view version) {
    return equal_ignoring_case(version.substr(0, start.size()), start) &&
           version.find_first_of("0123456789", start.size()) != start.size();
}

}  // namespace

bool KnownTarget::includes(std::string_view run_arch, std::string_view run_runtime) const {
    if (!arch.empty() && !equal_ignoring_case(arch, run_arch)) {
        return false;
    }
    const bool is_source_build =
        !release_note(run_runtime).empty() || run_runtime.find("dev") != std::string_view::npos;
    return runtime.empty() || starts_version(runtime, without_v(run_runtime)) ||
           (is_source_build && starts_version(runtime, release_for(run_runtime).version));
}

std::string KnownTarget::describe() const {
    return arch + (arch.empty() || runtime.empty() ? "" : " ") + runtime;
}

KnownTarget parse_known_target(const Json& file) {
    KnownTarget target;
    const Json* json = optional_key(file, "target");
    if (json == nullptr) {
        return target;
    }
    expect_keys(*json, "target", {"arch", "runtime"});
    if (const Json* arch = optional_key(*json, "arch")) {
        std::vector<std::string_view> names;
        for (const Chip& chip : chips()) {
            if (std::ranges::count(names, chip.arch) == 0) {
                names.push_back(chip.arch);
            }
        }
        target.arch = names[index_of_name("arch", as_text(*arch, "the target's arch"), names)];
    }
    if (const Json* runtime = optional_key(*json, "runtime")) {
        target.runtime = without_v(as_text(*runtime, "the target's runtime"));
        if (!release_note(target.runtime).empty()) {
            throw InputError("the target's runtime must be a release, such as \"0.81.1\", not " +
                             quote(target.runtime));
        }
    }
    return target;
}

}  // namespace sweep

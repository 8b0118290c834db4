#include "harness/devices/job.h"

#include "harness/devices/twins.h"

namespace sweep {
namespace {

template <typename Map>
auto find_in(const Map& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Standard standard_for(const Vector& vector, const Criteria& criteria) {
    const UnaryOp& op = *vector.op;
    const bool by_elements = criteria.rule == VerdictRule::kElements;
    const bool is_sharp = by_elements && is_plain(vector) && vector.stimulus != Stimulus{};
    const Tolerance tolerance =
        is_sharp ? op.accuracy_limit(vector.dtype, vector.params) : op.tolerance_for(vector.dtype, vector.params);
    return {.rule = criteria.rule,
            .tolerance = find_in(criteria.tolerances, op.name).value_or(tolerance),
            .least_pcc = find_in(criteria.least_pcc, op.name),
            .measures_accuracy = is_sharp,
            .twins = by_elements && !criteria.without_twins.contains(op.name),
            .traits = by_elements};
}

}  // namespace sweep

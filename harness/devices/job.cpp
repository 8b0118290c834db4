#include "harness/devices/job.h"

#include "harness/devices/twins.h"
#include "kernels/judge/reference.h"

namespace sweep {
namespace {

template <typename Map>
auto find_in(const Map& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Vector transfer_of(const Vector& vector) {
    Vector tensor = vector.tensor();
    tensor.op = vector.op;
    tensor.params = vector.params;
    tensor.stimulus = vector.stimulus;
    tensor.seed = vector.seed;
    return tensor;
}

Standard standard_for(const Vector& vector, const Criteria& criteria) {
    const UnaryOp& op = *vector.op;
    const bool by_elements = criteria.rule == VerdictRule::kElements;
    const bool is_sharp = by_elements && is_plain(vector) && vector.stimulus != Stimulus{};
    const DType dtype = judged_dtype(vector.input_spec());
    const Tolerance tolerance =
        is_sharp ? op.accuracy_limit(dtype, vector.params) : op.tolerance_for(dtype, vector.params);
    return {.rule = criteria.rule,
            .tolerance = find_in(criteria.tolerances, op.name).value_or(tolerance),
            .least_pcc = find_in(criteria.least_pcc, op.name),
            .measures_accuracy = is_sharp,
            .twins = by_elements && !criteria.without_twins.contains(op.name),
            .traits = by_elements};
}

}  // namespace sweep

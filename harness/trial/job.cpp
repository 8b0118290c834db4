#include "harness/trial/job.h"

#include "harness/devices/one_tile.h"
#include "harness/trial/twins.h"
#include "kernels/judge/reference.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

template <typename Map>
auto find_in(const Map& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

// An op's usual inputs and scalars have ordinary results.
bool may_meet_special_values(const Vector& vector) {
    return vector.stimulus != Stimulus{} || vector.op->non_finite_inputs || vector.op->leaves_out(vector.params) ||
           vector.op->conversion == Conversion::kBits || vector.op->origin == Origin::kUser;
}

}  // namespace

Vector transfer_of(const Vector& vector) {
    Vector tensor = vector.tensor();
    tensor.op = vector.op;
    tensor.params = vector.params;
    // The op or its scalars may give a result of another dtype.
    tensor.output_dtype = vector.dtype;
    tensor.stimulus = vector.stimulus;
    tensor.seed = vector.seed;
    return tensor;
}

Vector identity_like(const Vector& vector) {
    return {.op = &find_op("identity"), .shape = vector.shape, .dtype = vector.dtype};
}

Standard standard_for(const Vector& vector, const Criteria& criteria) {
    const UnaryOp& op = *vector.op;
    const bool by_elements = criteria.method == VerdictMethod::kElements;
    const bool is_sharp = by_elements && (vector.stimulus.kind == Stimulus::Kind::kRecorded ||
                                          (is_plain(vector) && vector.stimulus != Stimulus{}));
    const DType dtype = judged_dtype(vector.input_spec());
    const Tolerance tolerance =
        is_sharp ? op.accuracy_limit(dtype, vector.params) : op.tolerance_for(dtype, vector.params);
    return {.method = criteria.method,
            .tolerance = find_in(criteria.tolerances, op.name).value_or(tolerance),
            .least_pcc = find_in(criteria.least_pcc, op.name),
            .measures_accuracy = is_sharp,
            .twins = by_elements && !criteria.without_twins.contains(op.name),
            .traits = by_elements,
            .surroundings = by_elements};
}

bool Job::needs_twin() const {
    return work == Work::kOp && (!has_reference() || (standard.twins && !is_plain(vector)));
}

std::optional<DType> Job::traits_dtype() const {
    // Of two dtypes with special values, the coarser has the traits that show.
    const DType result = vector.result_dtype();
    const DType dtype = result == DType::kBfloat16 || !has_special_values(vector.dtype) ? result : vector.dtype;
    return standard.traits && has_special_values(dtype) && may_meet_special_values(vector) ? std::optional(dtype)
                                                                                           : std::nullopt;
}

std::vector<Vector> possible_side_calls(const Job& job) {
    std::vector<Vector> calls;
    if (job.needs_twin()) {
        calls.push_back(twin_of(job.vector));
    }
    if (const std::optional<DType> dtype = job.traits_dtype()) {
        calls.push_back(one_tile(find_op("identity"), *dtype));
    }
    return calls;
}

}  // namespace sweep

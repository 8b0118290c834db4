#include "harness/devices/examiner.h"

#include <algorithm>
#include <cmath>

#include "harness/devices/one_tile.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

bool needs_twin(const Job& job) {
    return job.work == Work::kOp && job.standard.twins && !is_plain(job.vector);
}

// An op's usual inputs and scalars have ordinary results.
bool may_meet_special_values(const Vector& vector) {
    return vector.stimulus != Stimulus{} || vector.op->non_finite_inputs || vector.op->leaves_out(vector.params) ||
           vector.op->conversion == Conversion::kBits || vector.op->origin == Origin::kUser;
}

// Of two dtypes with special values, the coarser has the traits that show.
DType traits_dtype(const Vector& vector) {
    const DType result = vector.result_dtype();
    return result == DType::kBfloat16 || !has_special_values(vector.dtype) ? result : vector.dtype;
}

}  // namespace

std::vector<Vector> possible_side_calls(const Job& job) {
    const Vector& vector = job.vector;
    std::vector<Vector> calls;
    if (needs_twin(job)) {
        calls.push_back(twin_of(vector));
    }
    if (job.standard.traits && has_special_values(traits_dtype(vector)) && may_meet_special_values(vector)) {
        calls.push_back(one_tile(find_op("identity"), traits_dtype(vector)));
    }
    return calls;
}

bool Examiner::lacks_traits(const Job& job) const {
    const DType dtype = traits_dtype(job.vector);
    return job.standard.traits && has_special_values(dtype) && !traits_.contains(dtype) &&
           may_meet_special_values(job.vector);
}

bool Examiner::may_need_call(const Job& job) const {
    return lacks_traits(job) || (needs_twin(job) && !twins_.knows(job.vector));
}

void Examiner::begin(const Job& job, const Expected& expected, Output output) {
    job_ = &job;
    expected_ = expected;
    output_ = std::move(output);
    judgement_ =
        output_.values.data == nullptr ? Judgement{} : judge(expected_, output_.values, job.standard.tolerance);
}

std::optional<SideCall> Examiner::next_call() {
    const Vector& vector = job_->vector;
    asked_for_traits_ = judgement_.wrong > 0 && lacks_traits(*job_);
    if (asked_for_traits_) {
        const DType dtype = traits_dtype(vector);
        special_values_ = special_values_tile(dtype);
        return SideCall{one_tile(find_op("identity"), dtype), {special_values_.data(), dtype, kTileElements}};
    }
    if (output_.values.data != nullptr && needs_twin(*job_) && !twins_.knows(vector) &&
        !expected_.equals(output_.values)) {
        return twins_.launch_for(vector, expected_.input);
    }
    return std::nullopt;
}

void Examiner::answer(const HostTensor& output, std::string failure) {
    if (asked_for_traits_) {
        traits_[traits_dtype(job_->vector)] = output.data == nullptr ? PlatformTraits{} : read_traits(output);
    } else {
        twins_.learn(job_->vector, output, std::move(failure));
    }
}

void Examiner::finish(Result& result) {
    const Vector& vector = job_->vector;
    Oracles oracles;
    if (const auto traits = traits_.find(traits_dtype(vector));
        traits != traits_.end() && job_->standard.traits && may_meet_special_values(vector)) {
        oracles.traits = traits->second;
    }
    if (output_.values.data != nullptr && needs_twin(*job_) && twins_.knows(vector)) {
        oracles.twin = twins_.output_of(vector, expected_.input);
        oracles.twin_failure = twins_.failure_of(vector);
    }
    give_verdict(*job_, expected_, output_, std::move(judgement_), oracles, result);
}

}  // namespace sweep

#include "harness/devices/controls.h"

#include <fmt/format.h>
#include "harness/devices/twins.h"
#include "harness/devices/verdict.h"
#include "kernels/ops/catalogue.h"
#include "results/store/damage_json.h"

namespace sweep {
namespace {

bool has_same_symptom(const Result& one, const Result& other) {
    const auto symptom = [](const Result& result) {
        const std::optional<Damage> damage = parse_damage(result.damage);
        return damage ? damage->pattern : mask_numbers(result.message);
    };
    return one.status == other.status && symptom(one) == symptom(other);
}

void try_transfers(const Vector& vector, Result& result, const Controls::RunJob& run) {
    std::vector<Vector> tensors{transfer_of(vector)};
    if (vector.output_memory || vector.output_dtype) {
        Vector& output = tensors.emplace_back(tensors.front());
        output.memory = vector.output_memory.value_or(vector.memory);
        output.dtype = vector.result_dtype();
    }
    for (const Vector& tensor : tensors) {
        const Job job{tensor, Work::kTransfer};
        const Status status = run(job).status;
        if (status == Status::kFail || status == Status::kCrash || status == Status::kTimeout) {
            result.stage = Stage::kDownload;
            result.message += "; an upload and a download without the op fail too";
            return;
        }
    }
}

// Returns whether the vector passes with no other call's programs in the cache.
bool try_alone(Job job, Result& result, const Controls::RunJob& run) {
    const Vector earlier = job.vector.after.front();
    job.vector.after.clear();
    job.vector.after = {job.vector};
    if (run(job).status != Status::kPass) {
        return false;
    }
    result.unstable = true;
    result.blame = Blame::kPlacement;
    result.message =
        fmt::format("it passes alone, and not after {} {}: {}", earlier.op->name, describe(earlier), result.message);
    return true;
}

void try_twin(Job job, Result& result, const Controls::RunJob& run) {
    job.vector = twin_of(job.vector);
    job.standard.hashes_output = true;
    job.perf = false;
    Result twin = run(job);
    if (!has_verdict(twin.status)) {
        warn_of_missing_twin(result, twin.message);
        result.blame = result.blame.value_or(Blame::kOp);
    } else if (result.blame != Blame::kPlacement) {
        result.blame = has_same_symptom(result, twin) ? Blame::kOp : Blame::kPlacement;
    } else if (twin.output_hash == result.output_hash) {
        twin.worker = result.worker;
        twin.position = result.position;
        twin.first_attempt = result.first_attempt;
        result = std::move(twin);
    }
}

}  // namespace

void Controls::apply(const Job& job, Result& result, const RunJob& run) {
    if (is_failure(result.status) && !job.vector.after.empty() && try_alone(job, result, run)) {
        return;
    }
    if (is_failure(result.status) && !is_plain(job.vector) &&
        result.blame.value_or(Blame::kPlacement) == Blame::kPlacement) {
        try_twin(job, result, run);
    }
    if (!is_failure(result.status)) {
        return;
    }
    if (result.status == Status::kFail && result.wrong.value_or(0) > 0 && result.blame != Blame::kPlatform) {
        try_transfers(job.vector, result, run);
    }
    if (result.blame.value_or(Blame::kOp) == Blame::kOp) {
        result.blame = identity_fails_alike(twin_of(job.vector), result, run) ? Blame::kPlatform : Blame::kOp;
    }
}

bool Controls::identity_fails_alike(const Vector& twin, const Result& result, const RunJob& run) {
    const UnaryOp& identity = find_op("identity");
    if (!identity.takes(twin.dtype) || twin.output_dtype) {
        return false;
    }
    const Vector vector{.op = &identity, .shape = twin.shape, .dtype = twin.dtype};
    const VectorId id = vector_id(vector);
    if (!identity_results_.contains(id)) {
        identity_results_[id] = run({vector});
    }
    return has_same_symptom(result, identity_results_[id]);
}

}  // namespace sweep

#include "harness/devices/simulator_limits.h"

#include <fmt/core.h>
#include "harness/devices/one_tile.h"

namespace sweep {
namespace {

// The first speaks for the op and dtype. The second is for scalars that choose other instructions.
std::array<Vector, 2> plain_vectors(const Vector& vector) {
    std::array<Vector, 2> plain;
    plain.fill(one_tile(*vector.op, vector.dtype));
    plain[1].params = vector.params;
    return plain;
}

Result limit(const Vector& plain, const std::string& words) {
    const bool any_scalars = same_scalars(plain.params, plain.op->default_scalars());
    const std::string call =
        fmt::format("{}{} in {}", plain.op->name, any_scalars ? "" : " " + params_json(plain), name_of(plain.dtype));
    Result result{.stage = Stage::kOp,
                  .message = fmt::format("the simulator cannot run {}: {}", call, words),
                  .not_run_cause = NotRunCause::kSimulator};
    if (words.find("UndefinedBehavior") != std::string::npos) {
        result.warning =
            fmt::format("{} does something undefined even on a plain tensor, and a card may not say so", call);
    }
    return result;
}

}  // namespace

std::optional<Result> SimulatorLimits::covering(const Vector& vector) const {
    const std::scoped_lock lock(mutex_);
    if (!any_limit_) {
        return std::nullopt;
    }
    for (const Vector& plain : plain_vectors(vector)) {
        if (const auto found = words_.find(vector_id(plain)); found != words_.end() && !found->second.empty()) {
            return limit(plain, found->second);
        }
    }
    return std::nullopt;
}

Result SimulatorLimits::explain(const Vector& vector, Result stop, const std::function<Result(const Vector&)>& run) {
    for (const Vector& plain : plain_vectors(vector)) {
        const VectorId id = vector_id(plain);
        std::unique_lock lock(mutex_);
        if (!words_.contains(id)) {
            lock.unlock();
            Result result = run(plain);
            if (result.not_run_cause == NotRunCause::kSimulator) {
                result = run(on_one_core(plain));
            }
            if (result.not_run_cause == NotRunCause::kHarness) {
                return result;
            }
            lock.lock();
            words_[id] = result.not_run_cause == NotRunCause::kSimulator ? result.message : "";
        }
        if (!words_[id].empty()) {
            any_limit_ = true;
            return limit(plain, words_[id]);
        }
    }
    stop.status = Status::kCrash;
    stop.not_run_cause.reset();
    stop.message = fmt::format("the simulator stopped, though it can run this op and dtype: {}", stop.message);
    return stop;
}

}  // namespace sweep

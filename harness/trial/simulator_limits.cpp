#include "harness/trial/simulator_limits.h"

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

}  // namespace

bool SimulatorLimits::ran_before(const Vector& vector, const Vector& plain) const {
    return record_.has_run(vector) || record_.has_run(plain);
}

PlainTile SimulatorLimits::plain_tile(const Vector& vector, const Ask& ask) {
    PlainTile tile;
    for (const Vector& plain : plain_vectors(vector)) {
        const VectorId id = vector_id(plain);
        std::unique_lock lock(mutex_);
        if (!accounts_.contains(id)) {
            lock.unlock();
            Account account = ask(plain);
            if (account.ending == Ending::kSimulatorStop) {
                account = ask(on_one_core(plain));
            }
            if (account.ending == Ending::kLost || account.ending == Ending::kBadAlloc) {
                return {plain, account.ending, account.message};
            }
            lock.lock();
            accounts_[id] = std::move(account);
        }
        tile = {plain, accounts_[id].ending, accounts_[id].message, ran_before(vector, plain)};
        if (tile.ending == Ending::kSimulatorStop) {
            any_stop_ = true;
            break;
        }
    }
    return tile;
}

std::optional<PlainTile> SimulatorLimits::known_stop(const Vector& vector) const {
    const std::scoped_lock lock(mutex_);
    if (!any_stop_) {
        return std::nullopt;
    }
    for (const Vector& plain : plain_vectors(vector)) {
        const auto found = accounts_.find(vector_id(plain));
        if (found != accounts_.end() && found->second.ending == Ending::kSimulatorStop) {
            return ran_before(vector, plain)
                       ? std::nullopt
                       : std::optional(PlainTile{plain, Ending::kSimulatorStop, found->second.message});
        }
    }
    return std::nullopt;
}

}  // namespace sweep

// Whether a vector may run on a chip and a release. It is here because a release's rules are SQL.
#pragma once

#include "sweeps/releases/legality.h"
#include "sweeps/releases/release.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {

struct RuleBook {
    Chip chip = chips().front();
    std::string runtime = newest_release().version;
    AllowedRules allowed{};
    WorkerLevel worker_level = WorkerLevel::kOperands;
    // Of a real device, which need not be `chip`'s. The model has every op.
    std::string device_arch{};

    const Release& release() const { return release_for(runtime); }
    TensorLimits limits() const { return release().limits(chip); }

    // The first rule that the vector breaks. Runtime rules come before policy rules. Threads may share a book.
    std::optional<Rejection> check(const Vector& vector) const;
};

}  // namespace sweep

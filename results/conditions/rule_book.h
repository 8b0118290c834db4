// Whether a vector may run on a chip and a release. It is here because a release's rules are SQL.
#pragma once

#include "sweeps/releases/legality.h"
#include "sweeps/releases/release.h"

namespace sweep {

struct RuleBook {
    Chip chip = chips().front();
    std::string runtime = newest_release().version;
    AllowedRules allowed{};
    // False for a worker that has protocol 1 and no more.
    bool takes_every_form = true;
    // Of a real device, which need not be `chip`'s. The model has every op.
    std::string device_arch{};

    const Release& release() const { return release_for(runtime); }
    TensorLimits limits() const { return release().limits(chip); }

    // The first rule that the vector breaks. Runtime rules come before policy rules. Threads may share a book.
    std::optional<Rejection> check(const Vector& vector) const;
};

}  // namespace sweep

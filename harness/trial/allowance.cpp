#include "harness/trial/allowance.h"

#include "harness/devices/target_chip.h"

namespace sweep {

Allowance::Allowance(const DeviceOptions& options, const Target& target)
    : rules_(rules_for(options, target)),
      facts_{options.device, std::string(chip_for(options, target).name), target.runtime, target.arch, target.platform},
      skips_({options.skips}, facts_) {}

std::optional<Rejection> Allowance::skip_of(const Vector& vector) const {
    std::optional<std::string> reason = skips_.reason_for(vector);
    return reason ? std::optional(Rejection{"user-skip", RuleKind::kPolicy, std::move(*reason)}) : std::nullopt;
}

std::optional<Rejection> Allowance::rejection_of(const Vector& vector) const {
    std::optional<Rejection> rejection = rules_.check(vector);
    return rejection ? rejection : skip_of(vector);
}

bool Allowance::has_calls(std::int64_t count) {
    const bool has = budget_.calls >= count && budget_.hangs > 0 && Clock::now() < budget_.deadline;
    ran_out_ |= !has;
    return has;
}

void Allowance::spend_call() {
    --budget_.calls;
    ++calls_made_;
}

}  // namespace sweep

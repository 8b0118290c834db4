// The flags of `run --changed`, its base, and its verdict.
#pragma once

#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/selection_flags.h"

namespace sweep {

// Also for `diff`.
void declare_cost_gate(Flags& flags, std::optional<double>& percent);

struct ChangeFlags {
    bool wanted = false;
    std::string base_name{};
    std::optional<double> most_cost_percent{};

    void declare(Flags& flags);

    // The run of --base. By default the latest finished one that suits the other flags, passing over a rerun of some of
    // an earlier run's vectors. Throws InputError, which says how to make one.
    Run choose_base(const std::string& database, const Selection& selection, const DeviceOptions& device,
                    const std::string& series) const;

    // Prints what changed, and whether anything got worse.
    ExitStatus conclude(Database& database, const std::string& path, const Run& base, const Run& run) const;
};

}  // namespace sweep

// --ops, and making ops outside the catalogue ready to run.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/cli/command.h"
#include "harness/devices/device_options.h"
#include "results/store/result.h"
#include "results/store/runs.h"
#include "sweeps/suites/ops_file.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// Everything here throws InputError.
class OpFlags {
public:
    void declare(Flags& flags);
    // Declares the ops of the files, which runs none of their code. Without the flag, `like`'s files are read.
    void read(const Run& like = {});
    bool was_given() const { return !files_.empty() && !inherited_; }
    // The files' absolute paths, a line each, for a run's settings.
    std::string setting() const;

    // Gives each of these ops that the catalogue lacks its function and reference. A name that no file has is looked
    // up in `ttnn`, and nowhere else.
    void connect(const std::vector<std::string>& names, const DeviceOptions& options);
    // After connect(): a hash of the code of those ops that came from files, or kUnknownFingerprint. Empty without any.
    std::string fingerprint() const;
    // After connect(), for the ops that list no dtypes: each gets all that it does not refuse.
    void find_dtypes(const std::function<Result(const Vector&)>& try_call);
    // What was found out, for the user.
    const std::vector<std::string>& notes() const { return notes_; }

private:
    std::vector<std::string> files_;
    bool inherited_ = false;
    std::vector<OwnOp> declared_;
    std::vector<OwnOp> connected_;
    std::vector<std::string> fingerprints_;
    std::vector<std::string> notes_;
};

// A stored vector, if its op can run with the params that it has.
Vector runnable_vector(const std::string& json);

}  // namespace sweep

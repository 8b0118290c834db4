#include "harness/cli/command.h"
#include "harness/devices/model/model_process.h"

namespace sweep {
namespace {

// Started by `sweep` itself, once for each job on the model.
class WorkerCommand final : public Command {
    void declare(Flags& flags) override {
        flags.add("--chip", options_.chip, "The chip to model");
        flags.add("--runtime", options_.runtime, "The TT-NN version to model");
        flags.add("--fault", options_.fault, "The faults to plant");
    }

    ExitStatus run() override {
        serve_model(options_);
        return kExitOk;
    }

    DeviceOptions options_;
};

const Registration<WorkerCommand> kWorker({"worker", Activity::kHidden, "Be the process of the built-in model", ""});

}  // namespace
}  // namespace sweep

#include "harness/devices/model/model_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <numeric>

#include "harness/devices/model/model.h"
#include "harness/devices/wire.h"
#include "harness/process/shared_memory.h"

namespace sweep {
namespace {

ModelStatus& status_in(SharedMemory& memory) {
    return *reinterpret_cast<ModelStatus*>(memory.reserve(sizeof(ModelStatus)));
}

// Generating and judging happen in the process too, so that a vector's data stays in one core's cache.
class ModelProcess final : public WorkerProcess {
public:
    using WorkerProcess::WorkerProcess;

    void on_reset() override { status_.board.wedged = false; }

private:
    std::unique_ptr<Process> start_process() override {
        status_.stage = ModelStatus::kOutsideDevice;
        status_.in_side_call = false;
        Launch launch{
            .program = "/proc/self/exe",
            .arguments = {"worker", "--chip", options().chip, "--runtime", runtime(), "--fault", options().fault},
            .descriptors = {shared_.descriptor()}};
        return std::make_unique<Process>(std::move(launch), Process::Guardian::kNone);
    }

    std::string runtime() const { return options().runtime.empty() ? newest_release().version : options().runtime; }

    Target await_device() override {
        const Chip& chip = find_chip(options().chip);
        return {.platform = "model",
                .arch = std::string(chip.arch),
                .grid_x = chip.grid_x,
                .grid_y = chip.grid_y,
                .usable_l1_bytes = release_for(runtime()).limits(chip).usable_l1_bytes(),
                .runtime = runtime(),
                .extensions = {"forms"}};
    }
    double seconds_to_close() const override { return 0; }

    // Enough to hide the round trip, and little enough that the workers end together.
    bool has_room() const override {
        constexpr std::size_t kMostJobs = 64;
        constexpr std::int64_t kMostElements = 1 << 20;
        const auto add = [](std::int64_t sum, const Job& job) { return sum + job.vector.shape.elements(); };
        return jobs().size() < kMostJobs &&
               std::accumulate(jobs().begin() + 1, jobs().end(), std::int64_t{0}, add) < kMostElements;
    }

    void submit(const Job& job) override { process().send(frame(encode(job))); }

    std::optional<Result> take_result(const Job& /*job*/) override {
        const std::optional<std::string> bytes = take_frame(process().inbox());
        return bytes ? std::optional(decode<Result>(*bytes)) : std::nullopt;
    }

    std::optional<Stage> stage() const override {
        const int stage = status_.stage;
        return stage == ModelStatus::kOutsideDevice ? std::nullopt : std::optional(static_cast<Stage>(stage));
    }

    bool is_in_side_call() const override { return status_.in_side_call; }

    // Some hundred times what a vector takes, since the host may be busy.
    double default_timeout_seconds(const Vector& vector) const override {
        return 3 + static_cast<double>(vector.shape.elements()) * (1 + vector.op->cost / 10.0) * 1e-6;
    }

    SharedMemory shared_;
    ModelStatus& status_ = status_in(shared_);
};

bool write_all(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = write(kChannelDescriptor, bytes.data(), bytes.size());
        if (count < 0) {
            return false;
        }
        bytes.remove_prefix(count);
    }
    return true;
}

}  // namespace

std::unique_ptr<WorkerProcess> make_model_process(const DeviceOptions& options) {
    return std::make_unique<ModelProcess>(options);
}

void serve_model(const DeviceOptions& options) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "sweep worker");
    const rlimit no_core_dump{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    SharedMemory shared({kChannelDescriptor + 1, "the worker's shared memory"});
    Model model(find_chip(options.chip), options.runtime, plant_faults(options.fault), status_in(shared));
    std::string inbox;
    std::array<char, 16384> bytes;
    for (ssize_t count = 0; (count = read(kChannelDescriptor, bytes.data(), bytes.size())) > 0;) {
        inbox.append(bytes.data(), count);
        while (const std::optional<std::string> job = take_frame(inbox)) {
            if (!write_all(frame(encode(model.run(decode<Job>(*job)))))) {
                return;
            }
        }
    }
}

}  // namespace sweep

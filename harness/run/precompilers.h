// Processes that compile kernels into the workers' cache, ahead of their use. They open no card and give no verdict.
#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "harness/devices/worker_process.h"
#include "harness/run/compile_queue.h"

namespace sweep {

struct PrecompilerOptions {
    std::size_t count = 0;
    // With `compile_for` set.
    DeviceOptions device{};
    CompileQueue::Extent extent = CompileQueue::Extent::kLikely;
};

// The board and its grid, as in "n300-8x8".
std::string compile_target(const Target& target);
std::string compile_target(const Chip& chip);

// One call, on a process that was started with `compile_for`.
Answer compile_call(WorkerProcess& precompiler, const Vector& vector);

class Precompilers {
public:
    // Counts calls, of which a vector may take several, or share another's.
    struct Progress {
        std::int64_t compiled = 0;
        std::int64_t ready = 0;
        // The runtime threw or the simulator stopped, as they will in the run.
        std::int64_t refused = 0;
        // The precompiler died or hung, or the kernel does not build.
        std::int64_t lost = 0;
        std::string last_loss{};
        std::size_t tasks_left = 0;
        std::size_t precompilers_left = 0;
        // Why the last precompiler to give up did so.
        std::string complaint{};
    };
    // How many tasks the workers have taken from the front, and from the back.
    using Taken = std::function<std::pair<std::size_t, std::size_t>()>;

    // They start at once. `first` may be a precompiler that is already open. No error of theirs is thrown.
    Precompilers(const PrecompilerOptions& options, std::span<const Task* const> tasks, Taken taken,
                 std::unique_ptr<WorkerProcess> first = nullptr);
    // Kills those that are still at work.
    ~Precompilers();

    Progress progress();

private:
    void serve(std::unique_ptr<WorkerProcess> process);
    std::vector<Vector> take();
    Account compile(WorkerProcess& process, const Vector& call);

    DeviceOptions options_;
    Taken taken_;
    std::mutex mutex_;
    CompileQueue queue_;
    Progress progress_;
    std::vector<std::jthread> threads_;
};

}  // namespace sweep

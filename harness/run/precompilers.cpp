#include "harness/run/precompilers.h"

#include <fmt/core.h>

#include "harness/devices/ttnn/ttnn_process.h"
#include "harness/process/stop.h"
#include "harness/trial/worker.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// Each costs a new process, or a whole timeout.
constexpr int kMostLossesInARow = 4;

}  // namespace

std::string compile_target(const Target& target) {
    return fmt::format("{}-{}x{}", target.board.empty() ? target.arch : target.board, target.grid_x, target.grid_y);
}

std::string compile_target(const Chip& chip) {
    const std::string_view board = chip.name.substr(0, chip.name.find('-'));
    return fmt::format("{}-{}x{}", board == "blackhole" ? "p150" : board, chip.grid_x, chip.grid_y);
}

Answer compile_call(WorkerProcess& precompiler, const Vector& vector) {
    // No kernel depends on the values.
    HostTensor zeros{nullptr, vector.dtype, vector.shape.elements()};
    const std::vector<std::byte> bytes(zeros.bytes());
    zeros.data = bytes.data();
    return precompiler.call({.vector = vector, .input = zeros});
}

Precompilers::Precompilers(const PrecompilerOptions& options, std::span<const Task* const> tasks, Taken taken,
                           std::unique_ptr<WorkerProcess> first)
    : options_(options.device), taken_(std::move(taken)), queue_(tasks, options.device.criteria, options.extent) {
    const auto [front, back] = taken_();
    queue_.follow(front, back);
    const std::size_t count = progress_.precompilers_left = std::min(options.count, queue_.size());
    for (std::size_t index = 0; index < count; ++index) {
        threads_.emplace_back([this, process = std::exchange(first, nullptr)](std::stop_token token) mutable {
            stop_thread_with(std::move(token));
            std::string complaint;
            try {
                serve(process ? std::move(process) : make_ttnn_process(options_));
            } catch (const Interrupted&) {
                // The run is over.
            } catch (const std::exception& error) {
                complaint = error.what();
            }
            const std::scoped_lock lock(mutex_);
            progress_.complaint = complaint.empty() ? progress_.complaint : complaint;
            --progress_.precompilers_left;
        });
    }
}

Precompilers::~Precompilers() {
    for (std::jthread& thread : threads_) {
        thread.request_stop();
    }
}

void Precompilers::serve(std::unique_ptr<WorkerProcess> process) {
    // Opening takes seconds, after which the workers are somewhere else.
    process->open();
    int losses = 0;
    for (std::vector<Vector> calls = take(); !calls.empty(); calls = take()) {
        for (const Vector& call : calls) {
            const Account account = compile(*process, call);
            losses = process->is_running() || account.ending == Ending::kSimulatorStop ? 0 : losses + 1;
            if (losses == kMostLossesInARow) {
                throw MachineError(
                    fmt::format("it was lost on {} calls in a row, the last time so: {}", losses, account.message));
            }
        }
    }
    process->close();
}

std::vector<Vector> Precompilers::take() {
    const auto [front, back] = taken_();
    const std::scoped_lock lock(mutex_);
    queue_.follow(front, back);
    return queue_.take();
}

Account Precompilers::compile(WorkerProcess& process, const Vector& call) {
    Account account = compile_call(process, call).account;
    // A composite op may compile one kernel before its next is refused. A kernel that does not build is tried each
    // time.
    if (account.ending == Ending::kRefused && account.costs.kernels_ready == false) {
        account = compile_call(process, call).account;
    }
    const std::optional<bool> was_ready = account.costs.kernels_ready;
    const std::scoped_lock lock(mutex_);
    queue_.finish(call);
    if (account.ending == Ending::kAnswered && was_ready) {
        ++(*was_ready ? progress_.ready : progress_.compiled);
    } else if (account.ending == Ending::kSimulatorStop || account.ending == Ending::kDeviceFull ||
               (account.ending == Ending::kRefused && was_ready == true)) {
        ++progress_.refused;
    } else {
        ++progress_.lost;
        progress_.last_loss = fmt::format("{} of {}: {}", call.op->name, describe(call), account.message);
    }
    if (account.ending == Ending::kRefused && vector_id(call) == vector_id(health_check_vectors().front())) {
        throw MachineError("it refuses even the health check: " + account.message);
    }
    return account;
}

Precompilers::Progress Precompilers::progress() {
    const std::scoped_lock lock(mutex_);
    progress_.tasks_left = queue_.size();
    return progress_;
}

}  // namespace sweep

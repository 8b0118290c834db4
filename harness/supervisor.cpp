#include "harness/supervisor.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "harness/devices/model/model_worker.h"
#include "harness/devices/ttnn/ttnn_worker.h"
#include "harness/process/stop.h"
#include "kernels/catalogue.h"

namespace sweep {
namespace {

constexpr double kResetSeconds = 600;
constexpr int kResetsBeforeGivingUp = 2;

// Two exact ops on different inputs, so that a fault of one op or one range is not taken for a sick device.
std::vector<Vector> known_good_vectors() {
    const auto one_tile = [](std::string_view name, Interval range) {
        const UnaryOp& op = find_op(name);
        return Vector{.op = &op,
                      .params = op.default_scalars(),
                      .shape = {{1, 1, kTileSide, kTileSide}},
                      .stimulus = {Stimulus::Kind::kUniform, range}};
    };
    return {one_tile("heaviside", {-100, 100}), one_tile("trunc", {256, 512})};
}

// Returns what went wrong, if anything did.
std::string run_reset_command(const DeviceOptions& options) {
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    Process shell({.program = "/bin/sh",
                   .arguments = {"-c", options.reset_command},
                   .environment = {fmt::format("SWEEP_DEVICE_ID={}", options.device_id)}},
                  Process::Guardian::kShell);
    const Clock::time_point deadline = in_seconds(kResetSeconds);
    Process::Event event = Process::Event::kData;
    while (event == Process::Event::kData) {
        event = shell.wait(deadline);
    }
    const int wait_status = shell.end();
    if (wait_status == 0) {
        return {};
    }
    const std::string log = shell.log_tail();
    return fmt::format("the reset command {}{}",
                       event == Process::Event::kDeadline ? "did not end in time" : describe_ending(wait_status),
                       log.empty() ? "" : ": " + log.substr(log.rfind('\n') + 1));
}

template <typename Map>
auto find_in(const Map& map, std::string_view key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Supervisor::Supervisor(DeviceOptions options)
    : options_(std::move(options)),
      worker_(options_.device == "model" ? make_model_worker(options_) : make_ttnn_worker(options_)),
      probes_(known_good_vectors()) {}

Target Supervisor::open() {
    try {
        return worker_->open();
    } catch (const MachineError&) {
        if (stop_requested() || options_.reset_command.empty()) {
            throw;
        }
    }
    reset();
    return worker_->open();
}

Job Supervisor::job_for(Vector vector, Work work) const {
    if (work == Work::kTransfer) {
        vector.output_memory.reset();
        return {std::move(vector), work};
    }
    const Criteria& criteria = options_.criteria;
    const UnaryOp& op = *vector.op;
    const Standard standard{criteria.rule,
                            find_in(criteria.tolerances, op.name).value_or(op.tolerance_for(vector.dtype)),
                            find_in(criteria.least_pcc, op.name)};
    return {std::move(vector), work, standard, options_.perf};
}

Result Supervisor::receive() {
    Result result = worker_->receive();
    only_probed_ = false;
    needs_reset_ |= result.status == Status::kCrash || result.status == Status::kTimeout;
    return result;
}

Result Supervisor::run(Job job) {
    if (needs_reset_) {
        reset();
    }
    open();
    worker_->send(std::move(job));
    return receive();
}

void Supervisor::freshen() {
    if (!only_probed_) {
        worker_->close();
    }
}

void Supervisor::add_control(const Vector& vector, Result& result) {
    if (result.status != Status::kFail || result.wrong.value_or(0) == 0) {
        return;
    }
    std::vector<Vector> tensors{vector};
    if (vector.output_memory && *vector.output_memory != vector.memory) {
        tensors.emplace_back(vector).memory = *vector.output_memory;
    }
    for (const Vector& tensor : tensors) {
        const Status status = run(job_for(tensor, Work::kTransfer)).status;
        if (status == Status::kFail || status == Status::kCrash || status == Status::kTimeout) {
            result.stage = Stage::kDownload;
            result.message += "; an upload and a download without the op fail too";
            return;
        }
    }
}

void Supervisor::reset() {
    worker_->close();
    needs_reset_ = false;
    if (std::string problem = options_.reset_command.empty() ? "" : run_reset_command(options_); !problem.empty()) {
        complaint_ = std::move(problem);
    } else {
        worker_->on_reset();
    }
}

// The device is healthy if any probe passes. A runtime that refuses every probe's op can still prove its transfers.
Status Supervisor::probe() {
    const auto attempt = [&](const Vector& vector, Work work) {
        const bool fresh = only_probed_ || !worker_->is_running();
        const Result result = run({vector, work});
        only_probed_ = fresh;
        symptom_ = result.message.substr(0, result.message.find('\n'));
        return result.status;
    };
    Status worst = Status::kError;
    try {
        for (Vector& vector : probes_) {
            const Status status = attempt(vector, Work::kOp);
            if (status == Status::kPass) {
                std::swap(vector, probes_.front());
            }
            if (status == Status::kPass || needs_reset_) {
                return status;
            }
            worst = status == Status::kFail ? status : worst;
        }
        return worst == Status::kFail ? worst : attempt(probes_.front(), Work::kTransfer);
    } catch (const Interrupted&) {
        throw;
    } catch (const std::runtime_error& error) {
        symptom_ = error.what();
        return Status::kNotRun;
    }
}

Supervisor::Health Supervisor::examine() {
    const bool used = worker_->is_running();
    const Status status = probe();
    if (status == Status::kPass) {
        return Health::kHealthy;
    }
    // A probe that dies or is refused may only show that the process is spent. Wrong values speak of the device.
    if (used && status != Status::kFail && status != Status::kTimeout) {
        worker_->close();
        if (probe() == Status::kPass) {
            return Health::kHealthy;
        }
    }
    const std::string first_symptom = symptom_;
    for (int resets = 0; resets < kResetsBeforeGivingUp; ++resets) {
        reset();
        if (probe() == Status::kPass) {
            symptom_ = first_symptom;
            return Health::kRecovered;
        }
    }
    return Health::kSick;
}

}  // namespace sweep

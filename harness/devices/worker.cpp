#include "harness/devices/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "harness/devices/model/model_process.h"
#include "harness/devices/one_tile.h"
#include "harness/devices/ttnn/ttnn_process.h"
#include "harness/devices/twins.h"
#include "harness/devices/verdict.h"
#include "harness/process/stop.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

constexpr double kResetSeconds = 600;
constexpr int kResetsBeforeGivingUp = 2;

VectorId call_id(const Vector& vector) {
    return vector_id(Vector{.op = vector.op, .params = vector.params, .dtype = vector.dtype});
}

// Returns what went wrong, if anything did.
std::string run_reset_command(const std::string& command, const std::string& card) {
    // An inherited list of visible cards would make tt-smi number them differently from `card`.
    Process shell({.program = "/usr/bin/env",
                   .arguments = {"-u", "TT_VISIBLE_DEVICES", "/bin/sh", "-c", command},
                   .environment = {"SWEEP_DEVICE_ID=" + card}},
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

}  // namespace

// Two exact ops on different inputs and in different memory, so that one fault is not taken for a sick device.
std::vector<Vector> health_check_vectors() {
    Vector interleaved = one_tile(find_op("heaviside"));
    interleaved.stimulus = {Stimulus::Kind::kUniform, Interval{-100, 100}};
    Vector sharded = on_one_core(one_tile(find_op("trunc")));
    sharded.stimulus = {Stimulus::Kind::kUniform, Interval{256, 512}};
    return {interleaved, sharded};
}

Worker::Worker(DeviceOptions options, std::shared_ptr<SimulatorLimits> limits)
    : options_(std::move(options)),
      limits_(std::move(limits)),
      process_(options_.device == "model" ? make_model_process(options_) : make_ttnn_process(options_)),
      health_vectors_(health_check_vectors()) {
    const char* simulator = std::getenv("TT_METAL_SIMULATOR");
    if (options_.device != "model" && (simulator == nullptr || *simulator == '\0')) {
        lease_.emplace(card_name(options_.device_id));
    }
}

Worker::~Worker() {
    if (process_) {
        process_->close();
    }
}

void Worker::launch() {
    if (lease_) {
        lease_->acquire();
    }
    process_->launch();
}

Target Worker::open_once() {
    launch();
    Target target = process_->open();
    if (target.platform != "card") {
        lease_.reset();
    }
    return target;
}

Target Worker::open(const std::function<void()>& before_reset) {
    try {
        return open_once();
    } catch (const CardInUse&) {
        throw;
    } catch (const MachineError&) {
        if (stop_requested() || reset_command().empty()) {
            throw;
        }
    }
    before_reset();
    reset();
    return open_once();
}

void Worker::close() {
    process_->close();
    if (lease_) {
        lease_->release();
    }
}

Job Worker::job_for(Vector vector, Work work) const {
    if (work == Work::kTransfer) {
        return {transfer_of(vector), work};
    }
    const Standard standard = standard_for(vector, options_.criteria);
    return {std::move(vector), work, standard, options_.perf};
}

std::optional<Result> Worker::send(Job job) {
    if (std::optional<Result> limit = job.work == Work::kOp ? limits_->covering(job.vector) : std::nullopt) {
        return limit;
    }
    if (!side_call_losses_.empty() && side_call_losses_.contains(call_id(job.vector))) {
        job.standard.twins = job.standard.traits = false;
    }
    open();
    return process_->send(std::move(job));
}

Result Worker::receive() {
    const Job job = process_->oldest_job();
    Result result = process_->receive();
    only_checked_ = false;
    needs_reset_ |= result.status == Status::kCrash || result.status == Status::kTimeout;
    if (process_->was_lost_in_side_call()) {
        side_call_losses_[call_id(job.vector)] = result.message;
        return run(job);
    }
    if (result.not_run_cause == NotRunCause::kSimulator) {
        const auto run_op = [&](const Vector& plain) { return attempt({plain}); };
        result = limits_->explain(job.vector, std::move(result), run_op);
        process_->close();
        needs_reset_ |= result.status == Status::kCrash;
    }
    if (!side_call_losses_.empty() && result.status == Status::kPass && job.work == Work::kOp &&
        !is_plain(job.vector)) {
        if (const auto loss = side_call_losses_.find(call_id(job.vector)); loss != side_call_losses_.end()) {
            warn_of_missing_twin(result, loss->second);
        }
    }
    return result;
}

Result Worker::run(Job job) {
    if (needs_reset_) {
        reset();
    } else if (is_in_the_way()) {
        close();
    }
    std::optional<Result> at_once = send(std::move(job));
    return at_once ? std::move(*at_once) : receive();
}

Result Worker::try_vector(const Vector& vector, Work work) {
    Result result = run(job_for(vector, work));
    if (work == Work::kOp) {
        add_controls(vector, result);
    }
    return result;
}

Result Worker::attempt(Job job) {
    open();
    std::optional<Result> at_once = process_->send(std::move(job));
    return at_once ? std::move(*at_once) : process_->receive();
}

void Worker::freshen() {
    if (!only_checked_) {
        process_->close();
    }
}

void Worker::add_controls(const Vector& vector, Result& result) {
    controls_.apply(job_for(vector), result, [this](const Job& control) { return run(control); });
}

const std::string& Worker::reset_command() const {
    return options_.reset_command.empty() && lease_ ? options_.card_reset_command : options_.reset_command;
}

void Worker::reset() {
    close();
    needs_reset_ = false;
    const std::string& command = reset_command();
    std::string problem;
    const auto run_command = [&] {
        problem =
            run_reset_command(command, lease_ ? card_name(options_.device_id) : std::to_string(options_.device_id));
    };
    // A command that is not told which card to reset may reset them all.
    const bool names_card = command.find("SWEEP_DEVICE_ID") != std::string::npos;
    if (!command.empty() && !lease_) {
        run_command();
    } else if (!command.empty() && !lease_->alone_in(names_card ? CardLease::Scope::kCard : CardLease::Scope::kHost,
                                                     2 * kResetSeconds, run_command)) {
        problem = "the reset command was not run, because another worker did not let go of its card";
    }
    if (problem.empty()) {
        process_->on_reset();
    } else {
        complaint_ = std::move(problem);
    }
}

// The device is healthy if any op passes, so that one op's crash is not taken for a sick device. A runtime that refuses
// them all can still prove its transfers.
Status Worker::check_health() {
    const auto check = [&](const Vector& vector, Work work) {
        only_checked_ |= !process_->is_running();
        const Result result = attempt({vector, work});
        if (result.status != Status::kPass) {
            symptom_ = result.message.substr(0, result.message.find('\n'));
        }
        return result.status;
    };
    Status worst = Status::kError;
    try {
        for (std::size_t tried = 0; tried < health_vectors_.size(); ++tried) {
            const Status status = check(health_vectors_.front(), Work::kOp);
            if (status == Status::kPass) {
                return status;
            }
            std::ranges::rotate(health_vectors_, health_vectors_.begin() + 1);
            if (status == Status::kTimeout) {
                return status;
            }
            worst =
                worst == Status::kFail || status == Status::kError || status == Status::kOutOfMemory ? worst : status;
        }
        return worst == Status::kError ? check(health_vectors_.front(), Work::kTransfer) : worst;
    } catch (const Interrupted&) {
        throw;
    } catch (const CardInUse&) {
        throw;
    } catch (const std::runtime_error& error) {
        symptom_ = error.what();
        return Status::kNotRun;
    }
}

Worker::Health Worker::examine() {
    if (needs_reset_) {
        reset();
    }
    const bool used = process_->is_running();
    const Status status = check_health();
    if (status == Status::kPass) {
        return Health::kHealthy;
    }
    // A check that is refused may only show that the process is spent. Wrong values and hangs speak of the device.
    if (used && status != Status::kFail && status != Status::kTimeout) {
        process_->close();
        if (check_health() == Status::kPass) {
            return Health::kHealthy;
        }
    }
    const std::string first_symptom = symptom_;
    for (int resets = 0; resets < kResetsBeforeGivingUp; ++resets) {
        reset();
        if (check_health() == Status::kPass) {
            symptom_ = first_symptom;
            return Health::kRecovered;
        }
    }
    return Health::kSick;
}

}  // namespace sweep

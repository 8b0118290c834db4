#include "harness/devices/device.h"

#include <fmt/core.h>

#include <cstdlib>

#include "harness/devices/model/model_process.h"
#include "harness/devices/ttnn/ttnn_process.h"
#include "harness/process/stop.h"

namespace sweep {
namespace {

constexpr double kResetSeconds = 600;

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

Device::Device(DeviceOptions options)
    : options_(std::move(options)),
      process_(options_.device == "model" ? make_model_process(options_) : make_ttnn_process(options_)) {
    const char* simulator = std::getenv("TT_METAL_SIMULATOR");
    if (options_.device != "model" && (simulator == nullptr || *simulator == '\0')) {
        lease_.emplace(card_name(options_.device_id));
    }
}

Device::~Device() {
    process_->close();
}

void Device::launch() {
    if (lease_) {
        lease_->acquire();
    }
    process_->launch();
}

const Target& Device::open_once() {
    launch();
    const Target& target = process_->open();
    if (target.platform != "card") {
        lease_.reset();
    }
    return target;
}

const Target& Device::open(const std::function<void()>& before_reset) {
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

void Device::close() {
    process_->close();
    if (lease_) {
        lease_->release();
    }
}

std::optional<Answer> Device::send(const Call& call) {
    if (needs_reset_) {
        reset();
    }
    open();
    return process_->send(call);
}

Answer Device::receive() {
    Answer answer = process_->receive();
    needs_reset_ |= answer.account.ending == Ending::kDied || answer.account.ending == Ending::kHung;
    return answer;
}

Answer Device::call(const Call& call) {
    if (is_in_the_way()) {
        close();
    }
    std::optional<Answer> at_once = send(call);
    return at_once ? std::move(*at_once) : receive();
}

const std::string& Device::reset_command() const {
    return options_.reset_command.empty() && lease_ ? options_.card_reset_command : options_.reset_command;
}

void Device::reset() {
    close();
    needs_reset_ = false;
    ++resets_;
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

}  // namespace sweep

#include "harness/devices/device.h"

#include <fmt/core.h>

#include <cstdlib>

#include "harness/devices/model/model_process.h"
#include "harness/devices/ttnn/ttnn_process.h"
#include "harness/process/stop.h"

namespace sweep {
namespace {

constexpr double kResetSeconds = 600;

bool names_card(const std::string& command) {
    return command.find("SWEEP_DEVICE_ID") != std::string::npos;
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

Device::Device(DeviceOptions options) : options_(std::move(options)) {
    const char* simulator = std::getenv("TT_METAL_SIMULATOR");
    // The interpreter may yet turn out to choose a simulator, so a card that is absent is no error here.
    if (options_.device != "model" && options_.simulator.empty() && (simulator == nullptr || *simulator == '\0')) {
        card_ = find_card(options_.device_id);
        options_.card = card_.name;
        lease_.emplace(card_.name);
    }
    process_ = options_.device == "model" ? make_model_process(options_) : make_ttnn_process(options_);
}

Device::~Device() {
    process_->close();
    try {
        if (needs_reset_ && lease_ && !stop_requested()) {
            reset();
        }
    } catch (const std::exception&) {
        // The next user of the card will have to reset it.
    }
}

void Device::launch() {
    if (lease_) {
        lease_->acquire();
    }
    process_->launch();
}

const Target& Device::open_once() {
    launch();
    try {
        const Target& target = process_->open();
        if (target.platform != "card") {
            lease_.reset();
            return target;
        }
        if (!card_.absence) {
            return target;
        }
    } catch (const MachineError&) {
        if (!card_.absence || stop_requested()) {
            throw;
        }
    }
    process_->close();
    std::rethrow_exception(card_.absence);
}

const Target& Device::open() {
    const bool has_died = std::exchange(has_died_, false);
    try {
        return open_once();
    } catch (const CardInUse&) {
        throw;
    } catch (const MachineError&) {
        if (!has_worked_ || stop_requested()) {
            throw;
        }
    }
    if (has_died) {
        reset();
    }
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
    if (process_->is_idle()) {
        has_op_.clear();
    }
    std::optional<Answer> at_once = process_->send(call);
    if (!at_once) {
        has_op_.push_back(call.work == Work::kOp);
    }
    return at_once;
}

Answer Device::receive() {
    Answer answer = process_->receive();
    const Ending ending = answer.account.ending;
    has_worked_ |= ending == Ending::kAnswered && has_op_.front();
    has_op_.pop_front();
    has_died_ = ending == Ending::kDied;
    needs_reset_ |= ending == Ending::kHung || (has_died_ && !lease_);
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
    // The command is for cards, and beside a simulator we hold none.
    static const std::string kNone;
    if (options_.device != "model" && !lease_) {
        return kNone;
    }
    return options_.reset_command.empty() && lease_ ? options_.card_reset_command : options_.reset_command;
}

std::optional<std::string> Device::reset_note() {
    constexpr std::size_t kCardsOfT3000 = 4;
    const Target& target = open();
    if (!lease_) {
        return std::nullopt;
    }
    if (!has_reset_command()) {
        return fmt::format("there is no reset command, so a card that hangs is lost to this run; give {}",
                           kResetExample);
    }
    const bool may_be_t3000 = target.board == "t3k" || (target.board == "n300" && count_cards() >= kCardsOfT3000);
    if (may_be_t3000 && names_card(reset_command())) {
        return "this host may be a T3000. There, after a reset of one card, its links train for minutes and often "
               "fail; "
               "reset all the cards together, with --reset-command 'tt-smi -r'";
    }
    return std::nullopt;
}

void Device::reset() {
    close();
    needs_reset_ = false;
    ++resets_;
    const std::string& command = reset_command();
    std::string problem;
    const auto run_command = [&] {
        // A program that was waiting for the card has it as soon as we let go.
        problem = lease_ && (names_card(command) ? is_in_use(card_) : is_any_card_in_use())
                      ? "the reset command was not run, because another process has a card that it would reset"
                      : run_reset_command(command, lease_ ? card_.name : std::to_string(options_.device_id));
    };
    // A command that is not told which card to reset may reset them all.
    if (!command.empty() && !lease_) {
        run_command();
    } else if (!command.empty() &&
               !lease_->alone_in(names_card(command) ? CardLease::Scope::kCard : CardLease::Scope::kHost,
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

#include "harness/devices/ttnn/ttnn_process.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "harness/devices/target_chip.h"
#include "harness/devices/ttnn/last_words.h"
#include "harness/devices/ttnn/messages.h"
#include "harness/devices/ttnn/program_costs.h"
#include "harness/devices/ttnn/request.h"
#include "harness/devices/ttnn/watcher.h"
#include "harness/devices/ttnn/workspace.h"
#include "harness/process/shared_memory.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

constexpr int kProtocol = 1;
constexpr std::string_view kAskDoctor = "`sweep doctor`, with the same device flags, checks all that a run needs";
constexpr double kOpenSeconds = 300;
// Long enough for the last user of a card to close it, and for ours to open it then.
constexpr double kCardInUseSeconds = 60;

// The driver says in a warning that it waits for a card, and so does the watcher what it has seen.
bool hides_warnings(const char* level) {
    const auto is_level = [&](std::string_view name) { return equal_ignoring_case(level, name); };
    return level != nullptr && std::ranges::any_of(std::array{"error", "err", "critical", "fatal", "off"}, is_level);
}

std::string last_lines(const std::string& log) {
    constexpr int kLines = 3;
    std::size_t start = log.size();
    for (int line = 0; line < kLines && start != std::string::npos && start > 0; ++line) {
        start = log.rfind('\n', start - 1);
    }
    return log.empty() ? "" : "\n" + log.substr(start == std::string::npos ? 0 : start + 1);
}

// Two calls are under way, so that the device works on one while we judge the last and prepare the next.
class TtnnProcess final : public WorkerProcess {
public:
    using WorkerProcess::WorkerProcess;

private:
    struct Slot {
        // The input, the output, and the input as it is read back.
        SharedMemory memory;
        HostTensor output;
        HostTensor input;
    };

    std::string python() const { return interpreter_of(options()); }

    std::unique_ptr<Process> start_process() override {
        const std::filesystem::path& folder = (workspace_ ? *workspace_ : workspace_.emplace(python())).folder();
        oldest_ = 0;
        costs_ = {};
        stage_ = Stage::kUpload;
        Launch launch{.program = python(),
                      .arguments = {folder / "script" / "worker.py",
                                    options().compile_for ? "compile" : std::to_string(options().device_id), folder},
                      .environment = {"TT_METAL_CACHE=" + (folder / "kernels").string(), "PYTHONUNBUFFERED=1",
                                      "TT_VISIBLE_DEVICES=" + options().card, "SWEEP_SIMULATOR=" + options().simulator,
                                      "SWEEP_COMPILE_FOR=" + options().compile_for.value_or("")},
                      .descriptors = {slots_[0].memory.descriptor(), slots_[1].memory.descriptor()}};
        if (hides_warnings(std::getenv("TT_LOGGER_LEVEL"))) {
            launch.environment.emplace_back("TT_LOGGER_LEVEL=warn");
        }
        if (options().watcher) {
            launch.environment.insert(launch.environment.end(), {"TT_METAL_WATCHER=1", "TT_METAL_LLK_ASSERTS=1"});
        }
        started_ = std::filesystem::file_time_type::clock::now();
        try {
            return std::make_unique<Process>(std::move(launch), Process::Guardian::kShell);
        } catch (const std::system_error& error) {
            throw InputError(fmt::format("{}; --python must name an interpreter that has ttnn", error.what()));
        }
    }

    std::optional<Json> take_message() {
        std::string& inbox = process().inbox();
        const std::size_t end = inbox.find('\n');
        if (std::min(end, inbox.size()) > kMaxLineBytes) {
            throw MachineError("the worker sent a line that is too long");
        }
        if (end == std::string::npos) {
            return std::nullopt;
        }
        Json message = parse_json(std::string_view(inbox).substr(0, end));
        inbox.erase(0, end + 1);
        return message;
    }

    [[noreturn]] void throw_card_in_use(const std::string& words) const {
        throw CardInUse(
            fmt::format("device {} did not open: another process is using it\n{}", options().device_id, words));
    }

    Json await_greeting() {
        const Clock::time_point deadline = in_seconds(kOpenSeconds);
        Clock::time_point patience = in_seconds(kCardInUseSeconds);
        bool spoke = false;
        while (true) {
            if (const std::optional<Json> message = take_message()) {
                if (message->at("event") != "starting") {
                    return *message;
                }
                spoke = true;
            } else if (const Process::Event event = process().wait(std::min(deadline, in_seconds(1)));
                       event == Process::Event::kDeadline && Clock::now() < deadline) {
                if (!reports_card_in_use(process().log_tail())) {
                    patience = in_seconds(kCardInUseSeconds);
                } else if (Clock::now() >= patience) {
                    throw_card_in_use(last_lines(process().log_tail()).substr(1));
                }
            } else if (event != Process::Event::kData) {
                const std::string ending = describe_ending(process().end());
                if (!spoke) {
                    throw InputError(
                        fmt::format("{} {} before the worker began; --python must name an interpreter "
                                    "that has ttnn{}",
                                    python(), ending, last_lines(process().log_tail())));
                }
                throw MachineError(fmt::format("device {} did not open: the worker {}{}\n{}", options().device_id,
                                               event == Process::Event::kEnded ? ending : "hung",
                                               last_lines(process().log_tail()), kAskDoctor));
            }
        }
    }

    Target await_device() override {
        const Json greeting = await_greeting();
        if (greeting.at("event") == "unusable") {
            throw InputError(fmt::format("{} cannot run the worker of --device ttnn: {}\n{}", python(),
                                         greeting.value("message", ""), kAskDoctor));
        }
        if (greeting.at("event") != "ready") {
            if (const std::string words = greeting.value("message", ""); reports_card_in_use(words)) {
                throw_card_in_use(words);
            }
            if (options().compile_for) {
                throw MachineError("no kernel can be compiled ahead: " + greeting.value("message", ""));
            }
            throw MachineError(fmt::format("device {} did not open: {}\n{}", options().device_id,
                                           greeting.value("message", ""), kAskDoctor));
        }
        if (greeting.at("protocol") != kProtocol) {
            throw InputError(
                fmt::format("the worker speaks protocol {}, not {}", greeting.at("protocol").dump(), kProtocol));
        }
        Target target = read_target(greeting);
        chip_for(options(), target);
        release_ = &release_for(target.runtime);
        reads_back_ = target.extensions.contains("read_back");
        simulated_ = target.platform == "simulator";
        return target;
    }

    double seconds_to_close() const override { return 20; }
    bool has_room() const override { return calls_under_way() < slots_.size(); }

    void submit(const Call& call) override {
        if (call.vector.op->origin == Origin::kStored) {
            throw InputError(fmt::format("no file of --ops declares {} with these params", call.vector.op->name));
        }
        const std::size_t index = (oldest_ + calls_under_way()) % slots_.size();
        Slot& slot = slots_.at(index);
        const Request request = make_request(call, call.reads_back && reads_back_, slot.memory,
                                             kChannelDescriptor + 1 + static_cast<int>(index), *release_);
        slot.output = request.output;
        slot.input = request.input;
        process().send(dump_json(request.message) + "\n");
    }

    std::optional<Answer> take_answer() override {
        while (const std::optional<Json> message = take_message()) {
            const std::string event = message->at("event");
            if (event == "stage") {
                stage_ = parse_name<Stage>("stage", message->at("stage").get<std::string>());
            } else if (event == "waiting") {
                restart_timeout();
            } else if (event == "done" || event == "refused" || event == "failed") {
                const Slot& slot = slots_.at(std::exchange(oldest_, (oldest_ + 1) % slots_.size()));
                Answer answer = read_message(*message, std::exchange(stage_, Stage::kUpload), slot.output, slot.input);
                if (!options().compile_for) {
                    answer.instructions_per_tile =
                        costs_.of(message->value("math_programs", std::vector<std::string>{}));
                }
                return answer;
            }
        }
        return std::nullopt;
    }

    std::optional<Stage> stage() const override { return stage_; }

    // Each launch may have to compile kernels, and a simulator takes its time over every tile.
    double default_timeout_seconds(const Vector& vector) const override {
        const double tiles = static_cast<double>(vector.shape.elements()) / kTileElements;
        const int cost = release_->cost(*vector.op);
        return simulated_ ? 60 + cost * (10 + tiles * 0.1) : 30 + cost * 3 + tiles * 0.002;
    }

    std::optional<Account> read_last_words(const std::string& log) const override {
        if (const std::optional<SimulatorStop> stop = simulated_ ? find_simulator_stop(log) : std::nullopt) {
            return stop->own_fault ? Account{Ending::kLost, stage_, "the simulator broke: " + stop->words}
                                   : Account{Ending::kSimulatorStop, stage_, stop->words};
        }
        if (reports_device_timeout(log)) {
            return Account{Ending::kHung, stage_,
                           fmt::format("the runtime gave up on a hang at {}\n{}", name_of(stage_), log)};
        }
        return std::nullopt;
    }

    void add_traces(Account& account) override {
        account.watcher = watcher_findings(process().log());
        for (const std::string& trace : {account.watcher, keep_watcher_log(workspace_->folder(), started_)}) {
            account.message += trace.empty() || account.message.find(trace) != std::string::npos ? "" : "\n" + trace;
        }
    }

    std::filesystem::file_time_type started_;
    std::optional<Workspace> workspace_;
    std::array<Slot, 2> slots_;
    ProgramCosts costs_;
    std::size_t oldest_ = 0;
    Stage stage_ = Stage::kUpload;
    const Release* release_ = nullptr;
    bool simulated_ = false;
    bool reads_back_ = false;
};

}  // namespace

std::unique_ptr<WorkerProcess> make_ttnn_process(const DeviceOptions& options) {
    return std::make_unique<TtnnProcess>(options);
}

}  // namespace sweep

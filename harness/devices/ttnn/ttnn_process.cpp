#include "harness/devices/ttnn/ttnn_process.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "harness/devices/examiner.h"
#include "harness/devices/stopwatch.h"
#include "harness/devices/target_chip.h"
#include "harness/devices/ttnn/card_lease.h"
#include "harness/devices/ttnn/last_words.h"
#include "harness/devices/ttnn/messages.h"
#include "harness/devices/ttnn/request.h"
#include "harness/devices/ttnn/workspace.h"
#include "harness/devices/verdict.h"
#include "harness/process/shared_memory.h"
#include "kernels/formats/formats.h"
#include "kernels/judge/damage.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

constexpr int kProtocol = 1;
constexpr double kOpenSeconds = 300;
// Long enough for the last user of a card to close it, and for ours to open it then.
constexpr double kCardInUseSeconds = 60;
// Two jobs are under way, so that the device works on one while we judge the last and prepare the next.
class TtnnProcess final : public WorkerProcess {
public:
    using WorkerProcess::WorkerProcess;

    void on_reset() override { examiner_.forget_traits(); }

private:
    struct Slot {
        // The input, and after it the output.
        SharedMemory memory;
        HostTensor output;
        Oracle oracle;
        Expected expected;
        std::int64_t prepare_us = 0;
    };

    std::string python() const { return interpreter_of(options()); }

    std::unique_ptr<Process> start_process() override {
        const std::filesystem::path& folder = (workspace_ ? *workspace_ : workspace_.emplace(python())).folder();
        oldest_ = 0;
        in_side_call_ = false;
        examiner_.forget_twins();
        stage_ = Stage::kUpload;
        Launch launch{.program = python(),
                      .arguments = {folder / "script" / "worker.py",
                                    options().compile_for ? "compile" : std::to_string(options().device_id), folder},
                      .environment = {"TT_METAL_CACHE=" + (folder / "kernels").string(), "PYTHONUNBUFFERED=1",
                                      "TT_VISIBLE_DEVICES=" + card_name(options().device_id),
                                      "SWEEP_COMPILE_FOR=" + options().compile_for.value_or("")},
                      .descriptors = {slots_[0].memory.descriptor(), slots_[1].memory.descriptor()}};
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
                    throw_card_in_use(process().log_tail());
                }
            } else if (event != Process::Event::kData) {
                const std::string ending = describe_ending(process().end());
                if (!spoke) {
                    throw InputError(
                        fmt::format("{} {} before the worker began; --python must name an interpreter "
                                    "that has ttnn\n{}",
                                    python(), ending, process().log_tail()));
                }
                throw MachineError(fmt::format("device {} did not open: the worker {}\n{}", options().device_id,
                                               event == Process::Event::kEnded ? ending : "hung",
                                               process().log_tail()));
            }
        }
    }

    Target await_device() override {
        const Json greeting = await_greeting();
        if (greeting.at("event") == "unusable") {
            throw InputError(
                fmt::format("{} cannot run the worker: {}. Install ttnn and torch there (pip install ttnn "
                            "torch), or name tt-metal's python_env/bin/python with --python",
                            python(), greeting.value("message", "")));
        }
        if (greeting.at("event") != "ready") {
            if (const std::string words = greeting.value("message", ""); reports_card_in_use(words)) {
                throw_card_in_use(words);
            }
            throw MachineError(
                fmt::format("device {} did not open: {}", options().device_id, greeting.value("message", "")));
        }
        if (greeting.at("protocol") != kProtocol) {
            throw InputError(
                fmt::format("the worker speaks protocol {}, not {}", greeting.at("protocol").dump(), kProtocol));
        }
        Target target = read_target(greeting);
        chip_for(options(), target);
        release_ = &release_for(target.runtime);
        simulated_ = target.platform == "simulator";
        return target;
    }

    double seconds_to_close() const override { return 20; }
    // A side call needs the other slot, and the device to itself.
    bool has_room() const override { return jobs().size() < slots_.size() && !examiner_.may_need_call(jobs().front()); }

    void submit(const Job& job) override {
        if (job.vector.op->origin == Origin::kStored) {
            throw InputError(fmt::format("no file of --ops declares {} with these params", job.vector.op->name));
        }
        const std::size_t index = (oldest_ + jobs().size()) % slots_.size();
        if (options().compile_for) {
            // No kernel depends on the values.
            HostTensor zeros{nullptr, job.vector.dtype, job.vector.shape.elements()};
            const std::vector<std::byte> bytes(zeros.bytes());
            zeros.data = bytes.data();
            request(job, zeros, index);
            return;
        }
        Slot& slot = slots_.at(index);
        Stopwatch stopwatch;
        slot.expected = slot.oracle.expect(job.vector.input_spec(), job.vector.shape, job.work);
        request(job, slot.expected.input, index);
        slot.prepare_us = stopwatch.lap_us();
    }

    void request(const Job& job, const HostTensor& input, std::size_t slot) {
        const auto [message, output] = make_request(job, input, slots_.at(slot).memory,
                                                    kChannelDescriptor + 1 + static_cast<int>(slot), *release_);
        slots_.at(slot).output = output;
        process().send(dump_json(message) + "\n");
    }

    std::optional<Result> take_result(const Job& job) override {
        while (const std::optional<Json> message = take_message()) {
            const std::string event = message->at("event");
            if (event == "stage") {
                stage_ = parse_name<Stage>("stage", message->at("stage").get<std::string>());
            } else if (event == "waiting") {
                restart_timeout();
            } else if (event == "failed") {
                return harness_failure(message->value("message", ""));
            } else if (event == "done" || event == "refused") {
                const bool is_over = in_side_call_ ? take_side_answer(*message) : take_answer(job, *message);
                stage_ = Stage::kUpload;
                if (is_over || examine()) {
                    oldest_ = (oldest_ + 1) % slots_.size();
                    return std::move(result_);
                }
            }
        }
        return std::nullopt;
    }

    // Both return whether the result needs no judging.
    bool take_answer(const Job& job, const Json& answer) {
        const Slot& slot = slots_.at(oldest_);
        result_ = read_figures(answer, stage_);
        result_.prepare_us = slot.prepare_us;
        if (options().compile_for && !is_failure(result_.status)) {
            result_.status = Status::kPass;
        }
        if (result_.status != Status::kNotRun) {
            return true;
        }
        Stopwatch stopwatch;
        examiner_.begin(job, slot.expected, read_output(answer, slot.output));
        result_.judge_us = stopwatch.lap_us();
        return false;
    }

    bool take_side_answer(const Json& answer) {
        Result refusal = read_figures(answer, stage_);
        result_.kernels_ready = refusal.kernels_ready == false ? false : result_.kernels_ready;
        if (refusal.status == Status::kTimeout) {
            result_ = std::move(refusal);
            return true;
        }
        const Output output = is_failure(refusal.status) ? Output{.mismatch = refusal.message}
                                                         : read_output(answer, slots_.at(1 - oldest_).output);
        examiner_.answer(output.values, output.values.data != nullptr ? "" : "it gave no values: " + output.mismatch);
        in_side_call_ = false;
        return false;
    }

    // Returns whether the result is whole. If not, a side call is under way.
    bool examine() {
        if (const std::optional<SideCall> call = examiner_.next_call()) {
            in_side_call_ = true;
            request({call->vector}, call->input, 1 - oldest_);
            return false;
        }
        Stopwatch stopwatch;
        examiner_.finish(result_);
        result_.judge_us = result_.judge_us.value_or(0) + stopwatch.lap_us();
        return true;
    }

    bool is_in_side_call() const override { return in_side_call_; }

    std::optional<Stage> stage() const override { return stage_; }

    // Each launch may have to compile kernels, and a simulator takes its time over every tile.
    double default_timeout_seconds(const Vector& vector) const override {
        const double tiles = static_cast<double>(vector.shape.elements()) / kTileElements;
        const int cost = release_->cost(*vector.op);
        return simulated_ ? 60 + cost * (10 + tiles * 0.1) : 30 + cost * 3 + tiles * 0.002;
    }

    std::optional<Result> read_last_words(const std::string& log) const override {
        if (const std::optional<SimulatorStop> stop = simulated_ ? find_simulator_stop(log) : std::nullopt) {
            if (stop->own_fault) {
                return harness_failure("the simulator broke: " + stop->words);
            }
            return Result{.stage = stage_, .message = stop->words, .not_run_cause = NotRunCause::kSimulator};
        }
        if (reports_device_timeout(log)) {
            return Result{.status = Status::kTimeout,
                          .stage = stage_,
                          .message = fmt::format("the runtime gave up on a hang at {}\n{}", name_of(stage_), log)};
        }
        return std::nullopt;
    }

    std::optional<Workspace> workspace_;
    std::array<Slot, 2> slots_;
    std::size_t oldest_ = 0;
    Examiner examiner_;
    // The oldest job's, as far as it has got.
    Result result_;
    bool in_side_call_ = false;
    Stage stage_ = Stage::kUpload;
    const Release* release_ = nullptr;
    bool simulated_ = false;
};

}  // namespace

std::unique_ptr<WorkerProcess> make_ttnn_process(const DeviceOptions& options) {
    return std::make_unique<TtnnProcess>(options);
}

}  // namespace sweep

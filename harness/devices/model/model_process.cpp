#include "harness/devices/model/model_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "harness/devices/model/model.h"
#include "harness/devices/wire.h"
#include "harness/process/shared_memory.h"

namespace sweep {
namespace {

constexpr std::int64_t kCacheLineBytes = 64;

ModelStatus& status_at(std::byte* memory) {
    return *reinterpret_cast<ModelStatus*>(memory);
}

// The tensors of the calls under way lie one after another, and start again at 0 when there is none.
class ModelProcess final : public WorkerProcess {
public:
    using WorkerProcess::WorkerProcess;

    void on_reset() override { status_.board.wedged = false; }

private:
    struct Pending {
        HostTensor output;
        HostTensor input;
        ModelOrder::Terms terms;
    };

    std::unique_ptr<Process> start_process() override {
        status_.stage = ModelStatus::kOutsideDevice;
        pending_.clear();
        Launch launch{
            .program = "/proc/self/exe",
            .arguments = {"worker", "--chip", options().chip, "--runtime", runtime(), "--fault", options().fault},
            .descriptors = {shared_.descriptor(), inputs_.descriptor(), outputs_.descriptor()}};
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
                .extensions = {"forms", "read_back"}};
    }
    double seconds_to_close() const override { return 0; }

    // Enough to hide the round trip, and little enough that the outputs are still in the cache when they are judged.
    bool has_room() const override {
        constexpr std::size_t kMostCalls = 64;
        constexpr std::int64_t kMostBytes = 1 << 19;
        return calls_under_way() < kMostCalls && outputs_end_ < kMostBytes;
    }

    // Returns where the input lies. Most vectors have the input of the one before, or its beginning.
    std::int64_t place_input(const Call& call) {
        if (call.input_key == 0 || call.input_key != last_input_key_) {
            last_input_offset_ = is_idle() ? 0 : round_up(last_input_offset_ + last_input_bytes_, kCacheLineBytes);
            last_input_bytes_ = 0;
            last_input_key_ = call.input_key;
        }
        if (const std::int64_t bytes = call.input.bytes(); bytes > last_input_bytes_) {
            std::byte* place = inputs_.reserve(last_input_offset_ + bytes) + last_input_offset_;
            std::copy(call.input.data + last_input_bytes_, call.input.data + bytes, place + last_input_bytes_);
            last_input_bytes_ = bytes;
        }
        return last_input_offset_;
    }

    std::int64_t place_output(const HostTensor& tensor) {
        const std::int64_t end = round_up(outputs_end_ + tensor.bytes(), kCacheLineBytes);
        outputs_.reserve(end);
        return std::exchange(outputs_end_, end);
    }

    void submit(const Call& call) override {
        outputs_end_ = is_idle() ? 0 : outputs_end_;
        const HostTensor output{nullptr, call.vector.result_dtype(), call.input.elements};
        // Nothing but a planted fault writes to the model's input.
        const bool reads_back = call.reads_back && !options().fault.empty();
        const ModelOrder::Terms terms{.work = call.work,
                                      .poison = call.poison,
                                      .perf = call.perf,
                                      .input_offset = place_input(call),
                                      // The op may pass the input through it.
                                      .output_offset = place_output(std::max(output, call.input, by_bytes)),
                                      .read_back_offset = reads_back ? place_output(call.input) : -1,
                                      .input_block_bytes = inputs_.bytes(),
                                      .output_block_bytes = outputs_.bytes()};
        process().send(frame(encode(ModelOrder{call.vector, terms})));
        pending_.push_back({output, {nullptr, call.input.dtype, call.input.elements}, terms});
    }

    static bool by_bytes(const HostTensor& left, const HostTensor& right) { return left.bytes() < right.bytes(); }

    std::optional<Answer> take_answer() override {
        const std::optional<std::string> bytes = take_frame(process().inbox());
        if (!bytes) {
            return std::nullopt;
        }
        const auto [output, input, terms] = pending_.front();
        pending_.pop_front();
        Answer answer{decode<Account>(*bytes), output, input};
        if (answer.account.ending == Ending::kAnswered) {
            answer.output.data = outputs_.data() + terms.output_offset;
            answer.input.data = terms.read_back_offset < 0 ? nullptr : outputs_.data() + terms.read_back_offset;
        }
        return answer;
    }

    std::optional<Stage> stage() const override {
        const int stage = status_.stage;
        return stage == ModelStatus::kOutsideDevice ? std::nullopt : std::optional(static_cast<Stage>(stage));
    }

    // Some hundred times what a vector takes, since the host may be busy.
    double default_timeout_seconds(const Vector& vector) const override {
        return 3 + static_cast<double>(vector.shape.elements()) * (1 + vector.op->cost / 10.0) * 1e-6;
    }

    SharedMemory shared_;
    ModelStatus& status_ = status_at(shared_.reserve(sizeof(ModelStatus)));
    SharedMemory inputs_;
    SharedMemory outputs_;
    std::deque<Pending> pending_;
    std::int64_t outputs_end_ = 0;
    std::uint64_t last_input_key_ = 0;
    std::int64_t last_input_offset_ = 0;
    std::int64_t last_input_bytes_ = 0;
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
    SharedMemory inputs({kChannelDescriptor + 2, "the worker's inputs"});
    SharedMemory outputs({kChannelDescriptor + 3, "the worker's outputs"});
    Model model(find_chip(options.chip), options.runtime, plant_faults(options.fault),
                status_at(shared.map(sizeof(ModelStatus))));
    std::string inbox;
    std::array<char, 16384> bytes;
    for (ssize_t count = 0; (count = read(kChannelDescriptor, bytes.data(), bytes.size())) > 0;) {
        inbox.append(bytes.data(), count);
        while (const std::optional<std::string> encoded = take_frame(inbox)) {
            const auto order = decode<ModelOrder>(*encoded);
            const Account account = model.run(order, inputs.map(order.terms.input_block_bytes),
                                              outputs.map(order.terms.output_block_bytes));
            if (!write_all(frame(encode(account)))) {
                return;
            }
        }
    }
}

}  // namespace sweep

#include "harness/devices/model/model_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <csignal>

#include "harness/devices/model/model.h"
#include "harness/devices/wire.h"
#include "harness/process/shared_memory.h"
#include "harness/process/shared_segment.h"

namespace sweep {
namespace {

constexpr std::int64_t kCacheLineBytes = 64;

ModelStatus& status_in(SharedMemory& memory) {
    return *reinterpret_cast<ModelStatus*>(memory.reserve(sizeof(ModelStatus)));
}

using Segment = std::shared_ptr<const SharedSegment>;

// Returns whether `segment` had to be replaced by a new one to have room for so many bytes at the offset.
bool outgrow(Segment& segment, std::int64_t offset, std::int64_t bytes) {
    // Untouched pages cost nothing, and a new segment has to fault all the others in again.
    constexpr std::uint64_t kLeastBytes = 32 << 20;
    if (segment && offset + bytes <= segment->bytes()) {
        return false;
    }
    const auto size = static_cast<std::int64_t>(std::bit_ceil(std::max<std::uint64_t>(bytes, kLeastBytes)));
    segment = std::make_shared<const SharedSegment>(SharedSegment::make(size));
    return true;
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
        // They outlast their replacement as long as a call lies in them.
        std::array<Segment, 2> segments;
    };

    std::unique_ptr<Process> start_process() override {
        status_.stage = ModelStatus::kOutsideDevice;
        pending_.clear();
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
                .extensions = {"forms", "operands", "read_back"}};
    }
    double seconds_to_close() const override { return 0; }

    // Freeing their pages takes a while, and each worker's own thread does it best.
    void on_close() override {
        pending_.clear();
        answered_ = {};
        inputs_ = outputs_ = nullptr;
    }

    // Enough to hide the round trip, and little enough that the outputs are still in the cache when they are judged.
    bool has_room() const override {
        constexpr std::size_t kMostCalls = 64;
        constexpr std::int64_t kMostBytes = 1 << 19;
        return calls_under_way() < kMostCalls && outputs_end_ < kMostBytes;
    }

    // Most vectors have the input of the one before, or its beginning.
    void place_input(const Call& call) {
        const std::int64_t bytes = call.input.bytes();
        if (call.input_key == 0 || call.input_key != input_key_) {
            input_offset_ = is_idle() ? 0 : round_up(input_offset_ + input_bytes_, kCacheLineBytes);
            input_bytes_ = 0;
            input_key_ = call.input_key;
        }
        if (outgrow(inputs_, input_offset_, bytes)) {
            input_offset_ = input_bytes_ = 0;
        }
        if (bytes > input_bytes_) {
            std::copy(call.input.data + input_bytes_, call.input.data + bytes,
                      inputs_->data() + input_offset_ + input_bytes_);
            input_bytes_ = bytes;
        }
    }

    void submit(const Call& call) override {
        place_input(call);
        HostTensor output{nullptr, call.vector.result_dtype(), call.input.elements};
        // The op may pass the input through the output's place.
        const std::int64_t room = round_up(std::max(output.bytes(), call.input.bytes()), kCacheLineBytes);
        // Nothing but a planted fault writes to the model's input.
        const bool reads_back = call.reads_back && !options().fault.empty();
        const std::int64_t bytes = reads_back ? 2 * room : room;
        const std::int64_t offset =
            outgrow(outputs_, is_idle() ? 0 : outputs_end_, bytes) || is_idle() ? 0 : outputs_end_;
        outputs_end_ = offset + bytes;
        const ModelOrder::Terms terms{.work = call.work,
                                      .poison = call.poison,
                                      .perf = call.perf,
                                      .input_segment = inputs_->id(),
                                      .input_offset = input_offset_,
                                      .output_segment = outputs_->id(),
                                      .output_offset = offset,
                                      .read_back_offset = reads_back ? offset + room : -1};
        process().send(frame(encode(ModelOrder{call.vector, terms})));
        output.data = outputs_->data() + offset;
        const HostTensor input{reads_back ? output.data + room : nullptr, call.input.dtype, call.input.elements};
        pending_.push_back({output, input, {inputs_, outputs_}});
    }

    std::optional<Answer> take_answer() override {
        const std::optional<std::string> bytes = take_frame(process().inbox());
        if (!bytes) {
            return std::nullopt;
        }
        answered_ = std::move(pending_.front());
        pending_.pop_front();
        Answer answer{decode<Account>(*bytes)};
        if (answer.account.ending == Ending::kAnswered) {
            answer.output = answered_.output;
            answer.input = answered_.input;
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
    ModelStatus& status_ = status_in(shared_);
    Segment inputs_;
    Segment outputs_;
    std::deque<Pending> pending_;
    Pending answered_;
    std::int64_t outputs_end_ = 0;
    // The latest input.
    std::uint64_t input_key_ = 0;
    std::int64_t input_offset_ = 0;
    std::int64_t input_bytes_ = 0;
};

std::byte* attached(std::optional<SharedSegment>& segment, int id) {
    return (segment && segment->id() == id ? *segment : segment.emplace(SharedSegment::attach(id))).data();
}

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
    std::optional<SharedSegment> inputs;
    std::optional<SharedSegment> outputs;
    Model model(find_chip(options.chip), options.runtime, plant_faults(options.fault), status_in(shared));
    std::string inbox;
    std::array<char, 16384> bytes;
    for (ssize_t count = 0; (count = read(kChannelDescriptor, bytes.data(), bytes.size())) > 0;) {
        inbox.append(bytes.data(), count);
        while (const std::optional<std::string> encoded = take_frame(inbox)) {
            const auto order = decode<ModelOrder>(*encoded);
            const Account account = model.run(order, attached(inputs, order.terms.input_segment),
                                              attached(outputs, order.terms.output_segment));
            if (!write_all(frame(encode(account)))) {
                return;
            }
        }
    }
}

}  // namespace sweep

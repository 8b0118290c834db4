// One call on a device, and what the device saw of it. A device judges nothing: see harness/trial/.
#pragma once

#include <memory>

#include "kernels/judge/damage.h"
#include "kernels/judge/expected.h"
#include "results/store/loaded_kernels.h"
#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

struct Call {
    Vector vector{};
    Work work = Work::kOp;
    // It need only hold until the call is sent.
    HostTensor input{};
    // Inputs with one key, other than 0, are beginnings of one sequence, which a device need not copy again.
    std::uint64_t input_key = 0;
    // What the output's memory is filled with before the op.
    std::byte poison = kPoisonByte;
    // Download the input too, after the op.
    bool reads_back = false;
    // Also time the op once its kernels are compiled.
    bool perf = false;
    // If not empty, a request of the ttnn worker's to make in place of the call, as JSON.
    std::string errand{};
};

enum class Ending : std::uint8_t {
    // Through a failure of the harness or its host, and not of the device.
    kLost,
    kAnswered,
    // The runtime threw: for any reason but these two, as the device's memory is full, or std::bad_alloc.
    kRefused,
    kDeviceFull,
    kBadAlloc,
    kDied,
    kHung,
    kSimulatorStop,
    // It was not made, since it is expected to hang the card.
    kHeldBack,
};

// Whether the process cannot take another call.
constexpr bool costs_process(Ending ending) {
    return ending != Ending::kAnswered && ending != Ending::kRefused && ending != Ending::kDeviceFull &&
           ending != Ending::kHeldBack;
}

// As the fields of the same names in Result.
struct Costs {
    std::optional<std::int64_t> upload_us{};
    std::optional<std::int64_t> op_us{};
    std::optional<std::int64_t> warm_op_us{};
    std::optional<std::int64_t> download_us{};
    std::optional<std::int64_t> idle_us{};
    std::optional<bool> kernels_ready{};
};

// All that a device says of a call, but for its tensors.
struct Account {
    Ending ending = Ending::kLost;
    // For any ending but an answer: where it came, and the words for it.
    std::optional<Stage> stage{};
    std::string message{};
    // How the output's shape, dtype, layout or memory config differs from what was asked.
    std::string mismatch{};
    // Which guard tensor was written to, and on which cores.
    std::string trespass{};
    std::vector<Core> trespassed_cores{};
    // Why the guards or the input, which this device can read back, were not.
    std::string failed_check{};
    // What the runtime's watcher, if it was on, said of a process that it cost.
    std::string watcher{};
    std::optional<bool> guards_adjacent{};
    std::optional<bool> poisoned{};
    Costs costs{};
};

// Its tensors lie in the device's memory, and hold until the device's next call.
struct Answer {
    Account account{};
    // Without data unless an output of the shape that was asked for came back. It has the dtype that was asked for.
    HostTensor output{};
    // Without data unless it was read back.
    HostTensor input{};
    std::shared_ptr<std::byte[]> kept{};
    // As the fields of Result.
    std::optional<LoadedKernels> kernels{};
    std::optional<std::int64_t> instructions_per_tile{};
    // For the errand `sources`: the names of the files that are newer than what was built from them.
    std::vector<std::string> edited_sources{};

    // Copies the tensors, so that they hold as long as the answer does.
    void keep();
};

Answer lost_answer(std::string_view cause);

// `place` is like "after the output". A guard in DRAM has no core.
std::string describe_trespass(std::string_view place, std::optional<Core> core);

// What memory that is filled with this byte reads as.
double poison_value(std::byte poison, DType dtype);

}  // namespace sweep

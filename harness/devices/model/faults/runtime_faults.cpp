#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "harness/devices/model/faults/kinds.h"

namespace sweep {
namespace {

bool is_sharded_as(const Vector& vector, Strategy strategy, Orientation orientation) {
    const std::optional<Sharding>& sharding = vector.memory.sharding;
    return sharding && sharding->strategy == strategy && sharding->orientation == orientation;
}

void die(int signal, std::string_view last_words) {
    fmt::print(stderr, "{}\n", last_words);
    std::signal(signal, SIG_DFL);  // A sanitizer's handler would turn it into an exit status.
    std::raise(signal);
}

struct RefuseLegal : Fault {
    void before_stage(Stage stage, const Vector& vector) override {
        if (stage == Stage::kOp && is_sharded_as(vector, Strategy::kBlock, Orientation::kColMajor)) {
            throw Refusal(fmt::format("no program fits a shard spec of {} cores",
                                      vector.memory.sharding.value().grid.core_count()));
        }
    }
};

struct Crash : Fault {
    void before_stage(Stage stage, const Vector& vector) override {
        constexpr std::int64_t kNarrow = 64;
        if (stage == Stage::kUpload && vector.layout == Layout::kRowMajor && vector.shape.width() <= kNarrow) {
            die(SIGSEGV, fmt::format("writing rows of {} elements", vector.shape.width()));
        }
    }
};

// The damage is done as a tensor is read back, and is met when the next sharded one is allocated.
class LateCrash : public Fault {
    void before_stage(Stage stage, const Vector& vector) override {
        if (stage == Stage::kUpload && heap_damaged_ && vector.memory.sharding) {
            die(SIGABRT, "malloc(): the heap is damaged");
        }
        heap_damaged_ |= stage == Stage::kDownload && vector.shape.rank() == 3 &&
                         is_sharded_as(vector, Strategy::kWidth, Orientation::kColMajor);
    }

    bool heap_damaged_ = false;
};

struct Hang : Fault {
    void before_download(const DeviceTensor& tensor, const Board& /*board*/) override {
        while (tensor.placement.is_sharded() && tensor.placement.is_uneven()) {
            pause();
        }
    }
};

struct Leak : Fault {
    bool frees_memory() const override { return false; }
};

struct SickDevice : Fault {
    void after_launch(const DeviceTensor& /*input*/, const DeviceTensor& /*output*/, Board& board) override {
        constexpr std::int64_t kFatalLaunch = 5;
        board.wedged |= ++board.launches == kFatalLaunch;
    }

    void before_download(const DeviceTensor& tensor, const Board& board) override {
        if (board.wedged) {
            for (const Region& region : tensor.regions) {
                std::memset(region.start, 0, tensor.region_bytes);
            }
        }
    }
};

}  // namespace

std::vector<FaultKind> runtime_faults() {
    return {kind<RefuseLegal>("refuse-legal"),
            kind<Crash>("crash"),
            kind<LateCrash>("late-crash"),
            kind<Hang>("hang"),
            kind<Leak>("leak"),
            kind<SickDevice>("sick-device")};
}

}  // namespace sweep

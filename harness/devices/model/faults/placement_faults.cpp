#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>

#include "harness/devices/model/faults/kinds.h"
#include "harness/devices/model/transfer.h"

namespace sweep {
namespace {

// Reads the pages shard by shard, and takes them for the tensor's row-major order.
struct ReadbackOrder : Fault {
    void before_download(const DeviceTensor& tensor, const Board& /*board*/) override {
        std::vector<Page> pages;
        for_each_page(tensor, [&](const Page& page) { pages.push_back(page); });
        std::erase_if(pages, [](const Page& page) { return page.data == nullptr; });
        std::vector<Page> by_shard = pages;
        std::ranges::stable_sort(by_shard, {}, &Page::shard);
        const std::int64_t page_bytes = tensor.placement.page_bytes();
        std::vector<std::byte> bytes(pages.size() * page_bytes);
        for (std::size_t i = 0; i < pages.size(); ++i) {
            std::memcpy(&bytes[i * page_bytes], by_shard[i].data, page_bytes);
        }
        for (std::size_t i = 0; i < pages.size(); ++i) {
            std::memcpy(pages[i].data, &bytes[i * page_bytes], page_bytes);
        }
    }
};

struct IgnoreOutputSharding : Fault {
    void before_launch(const Vector& vector, const DeviceTensor& output, Program& program) override {
        program.no_copy |= vector.input_placement().is_sharded_in_l1() && output.placement.is_sharded_in_l1() &&
                           vector.memory.sharding->grid == output.placement.sharding().grid;
    }
};

struct DropTail : Fault {
    void before_launch(const Vector& /*vector*/, const DeviceTensor& output, Program& program) override {
        if (output.placement.is_sharded() && output.placement.is_uneven()) {
            program.skipped_shards.push_back(output.placement.shard_count() - 1);
        }
    }
};

// The last core writes pages in pairs, and so starts one too many where a shard has an odd number.
struct Overrun : Fault {
    void after_launch(const DeviceTensor& /*input*/, const DeviceTensor& output, Board& /*board*/) override {
        const Extent pages = output.placement.pages_in_shard();
        if (output.placement.is_sharded() && pages.height * pages.width % 2 != 0) {
            std::memset(output.regions.back().start + output.region_bytes, 0, 32);
        }
    }
};

// A sharded input serves as the kernel's scratch space. The output is right.
struct OverwriteInput : Fault {
    void after_launch(const DeviceTensor& input, const DeviceTensor& /*output*/, Board& /*board*/) override {
        if (input.placement.is_sharded()) {
            std::memset(input.shard(0), 0x3C, input.shard_bytes);
        }
    }
};

// A cached program runs on the cores that it was built for.
class StaleProgram : public Fault {
    void before_launch(const Vector& vector, const DeviceTensor& output, Program& program) override {
        const Placement& placement = output.placement;
        if (!placement.is_sharded_in_l1()) {
            return;
        }
        const Key key{vector.op->name, vector.dtype, vector.layout, placement.shard.height, placement.shard.width};
        const Grid& grid = cache_.try_emplace(key, placement.sharding().grid).first->second;
        const std::vector<Core> cores = grid.cores(Orientation::kRowMajor);
        for (std::int64_t shard = 0; shard < std::ssize(output.regions); ++shard) {
            if (std::ranges::count(cores, output.regions[shard].core) == 0) {
                program.skipped_shards.push_back(shard);
            }
        }
    }

    using Key = std::tuple<std::string_view, DType, Layout, std::int64_t, std::int64_t>;
    std::map<Key, Grid> cache_;
};

struct AcceptIllegal : Fault {
    bool ignores_rule(std::string_view rule) const override {
        return rule == "too-many-shards" || rule == "block-axis";
    }
};

}  // namespace

std::vector<FaultKind> placement_faults() {
    return {kind<ReadbackOrder>("readback-order"),
            kind<IgnoreOutputSharding>("ignore-output-sharding"),
            kind<DropTail>("drop-tail"),
            kind<Overrun>("overrun"),
            kind<StaleProgram>("stale-program"),
            kind<AcceptIllegal>("accept-illegal"),
            kind<OverwriteInput>("overwrite-input")};
}

}  // namespace sweep

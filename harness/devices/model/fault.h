// The places where a planted fault can step into the model. The faults themselves are in faults/.
#pragma once

#include <memory>
#include <span>

#include "harness/devices/model/memory.h"
#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// What outlives a worker process, as a card's state does.
struct Board {
    std::int64_t launches = 0;
    // A reset clears it.
    bool wedged = false;
};

// What a launch is about to do.
struct Program {
    Scalars scalars;
    // Each core finds its input at the input's address in its own L1.
    bool no_copy;
    // The output shards that no core will write.
    std::vector<std::int64_t> skipped_shards{};
};

// Elements on their way through a kernel; int32 as its bits. A tile's are in face order.
struct Chunk {
    const Vector& vector;
    std::span<float> input;
    std::span<float> output;
    // The columns of a tile that are not padding.
    std::int64_t filled_columns;
};

class Fault {
public:
    virtual ~Fault() = default;

    virtual bool ignores_rule(std::string_view /*rule*/) const { return false; }
    // May throw Refusal, die or block.
    virtual void before_stage(Stage /*stage*/, const Vector& /*vector*/) {}
    virtual void before_launch(const Vector& /*vector*/, const DeviceTensor& /*output*/, Program& /*program*/) {}
    virtual void before_kernel(const Chunk& /*chunk*/) {}
    virtual void before_store(const Chunk& /*chunk*/) {}
    virtual void after_launch(const DeviceTensor& /*input*/, const DeviceTensor& /*output*/, Board& /*board*/) {}
    virtual void before_download(const DeviceTensor& /*tensor*/, const Board& /*board*/) {}
    virtual bool frees_memory() const { return true; }
};

using Faults = std::vector<std::unique_ptr<Fault>>;

std::vector<std::string_view> fault_names();
// `names` are separated by commas. Throws InputError for an unknown one.
Faults plant_faults(const std::string& names);

}  // namespace sweep

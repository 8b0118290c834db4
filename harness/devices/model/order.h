// What passes between the harness and the model's process. The tensors lie in two blocks of shared memory.
#pragma once

#include "harness/devices/call.h"

namespace sweep {

// A Call, with the places of its tensors.
struct ModelOrder {
    struct Terms {
        Work work;
        std::byte poison;
        bool perf;
        // In the block of inputs.
        std::int64_t input_offset;
        // In the block of outputs. The input is not read back to a negative one.
        std::int64_t output_offset;
        std::int64_t read_back_offset;
        // The sizes of the two blocks.
        std::int64_t input_block_bytes;
        std::int64_t output_block_bytes;
    };

    Vector vector{};
    Terms terms{};
};

}  // namespace sweep

// What passes between the harness and the model's process. The tensors lie in two shared segments.
#pragma once

#include "harness/devices/call.h"

namespace sweep {

// A Call, with the places of its tensors.
struct ModelOrder {
    struct Terms {
        Work work;
        std::byte poison;
        bool perf;
        int input_segment;
        std::int64_t input_offset;
        int output_segment;
        std::int64_t output_offset;
        // In the output's segment. Negative if the input is not to be read back.
        std::int64_t read_back_offset;
    };

    Vector vector{};
    Terms terms{};
};

}  // namespace sweep

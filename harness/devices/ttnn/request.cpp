#include "harness/devices/ttnn/request.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <vector>

#include "kernels/formats/formats.h"
#include "kernels/judge/damage.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

// A composite op's temporaries may take the poisoned place, and push its output on by as many tensors.
constexpr int kSparePoisonedTensors = 6;

// What memory that is filled with kPoisonByte reads as.
double poison_value(DType dtype) {
    std::vector<std::byte> tile(tile_bytes(dtype), kPoisonByte);
    std::array<float, kTileElements> values{};
    unpack_tile(dtype, tile.data(), values.data());
    return is_integer(dtype) ? double{1} * std::bit_cast<std::int32_t>(values[0]) : values[0];
}

}  // namespace

Json describe_call(const Vector& vector, Work work, const Release& release) {
    const int spares =
        release.is_composite(*vector.op) || vector.op->origin == Origin::kUser ? kSparePoisonedTensors : 0;
    Json call{{"vector", parse_json(canonical_json(vector))},
              {"call", work == Work::kOp ? op_call(vector) : Json()},
              {"memory_config", memory_config_call(vector.input_placement())},
              {"output_memory_config", memory_config_call(vector.output_placement())},
              {"poison", {{"value", poison_value(vector.result_dtype())}, {"spares", spares}}}};
    if (Json tile = tile_call(vector); !tile.is_null()) {
        call["tile"] = std::move(tile);
    }
    for (const Vector& earlier : vector.after) {
        call["after"] = describe_call(earlier, work, release);
    }
    return call;
}

Request make_request(const Job& job, const HostTensor& input, SharedMemory& memory, int descriptor,
                     const Release& release) {
    const Vector& vector = job.vector;
    HostTensor output{nullptr, vector.result_dtype(), input.elements};
    const std::int64_t offset = round_up(input.bytes(), element_bytes(output.dtype));
    std::byte* shared = memory.reserve(offset + output.bytes());
    std::memcpy(shared, input.data, input.bytes());
    std::fill_n(shared + offset, output.bytes(), kPoisonByte);
    output.data = shared + offset;

    Json message = describe_call(vector, job.work, release);
    message.update(
        {{"descriptor", descriptor},
         {"bytes", input.bytes()},
         {"output_offset", offset},
         {"output_bytes", output.bytes()},
         {"kernel_keys", Json::array({id_text(tensor_kernel_key(vector)), id_text(compute_kernel_key(vector))})},
         {"perf", job.perf}});
    return {std::move(message), output};
}

}  // namespace sweep

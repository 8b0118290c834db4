#include "harness/devices/ttnn/request.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

// A composite op's temporaries may take the poisoned place, and push its output on by as many tensors.
constexpr int kSparePoisonedTensors = 6;

}  // namespace

Json describe_call(const Vector& vector, Work work, const Release& release) {
    const int spares =
        release.is_composite(*vector.op) || vector.op->origin == Origin::kUser ? kSparePoisonedTensors : 0;
    Json call{{"vector", parse_json(canonical_json(vector))},
              {"call", work == Work::kOp ? op_call(vector) : Json()},
              {"memory_config", memory_config_call(vector.input_placement())},
              {"output_memory_config", memory_config_call(vector.output_placement())},
              {"poison", {{"value", poison_value(kPoisonByte, vector.result_dtype())}, {"spares", spares}}}};
    if (vector.result_dtype() != vector.dtype) {
        call["vector"]["output_dtype"] = name_of(vector.result_dtype());
    }
    if (Json tile = tile_call(vector); !tile.is_null()) {
        call["tile"] = std::move(tile);
    }
    for (const Vector& earlier : vector.after) {
        call["after"] = describe_call(earlier, work, release);
    }
    return call;
}

Request make_request(const Call& call, bool reads_back, SharedMemory& memory, int descriptor, const Release& release) {
    const Vector& vector = call.vector;
    if (!call.errand.empty()) {
        return {parse_json(call.errand), {}, {}};
    }
    const HostTensor& input = call.input;
    HostTensor output{nullptr, vector.result_dtype(), input.elements};
    const std::int64_t offset = round_up(input.bytes(), element_bytes(output.dtype));
    const std::int64_t read_back_offset = round_up(offset + output.bytes(), element_bytes(input.dtype));
    const std::int64_t end = read_back_offset + (reads_back ? input.bytes() : 0);
    std::byte* shared = memory.reserve(end);
    std::memcpy(shared, input.data, input.bytes());
    std::fill(shared + offset, shared + end, call.poison);
    output.data = shared + offset;

    Json message = describe_call(vector, call.work, release);
    message["poison"]["value"] = poison_value(call.poison, output.dtype);
    if (reads_back) {
        message["read_back_offset"] = read_back_offset;
    }
    message.update(
        {{"descriptor", descriptor},
         {"bytes", input.bytes()},
         {"output_offset", offset},
         {"output_bytes", output.bytes()},
         {"kernel_keys", Json::array({id_text(tensor_kernel_key(vector)), id_text(compute_kernel_key(vector))})},
         {"perf", call.perf}});
    return {
        std::move(message), output, {reads_back ? shared + read_back_offset : nullptr, input.dtype, input.elements}};
}

}  // namespace sweep

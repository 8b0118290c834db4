#include "harness/devices/ttnn/request.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "kernels/formats/formats.h"
#include "kernels/ops/incoming_gradient.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

// A composite op's temporaries may take the poisoned place, and push its output on by as many tensors.
constexpr int kSparePoisonedTensors = 6;

void write_operand(Operand::Role role, const HostTensor& input, std::byte* destination) {
    std::vector<float> values(input.elements);
    for (std::int64_t index = 0; role == Operand::Role::kGradient && index < input.elements; ++index) {
        values[index] = incoming_gradient(static_cast<float>(input[index]));
    }
    pack_elements(input.dtype, values.data(), input.elements, destination);
}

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
    if (vector.has_own_padding()) {
        call["padded_shape"] = vector.padded_shape().dims;
    }
    for (const Operand& operand : work == Work::kOp ? vector.operands() : vector.tensor().operands()) {
        call["operands"].push_back(
            {{"role", name_of(operand.role)}, {"memory_config", memory_config_call(operand.placement)}});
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
    // The input lies first, and the other operands after all that comes back.
    const std::vector<Operand> operands = (call.work == Work::kOp ? vector : vector.tensor()).operands();
    std::byte* shared = memory.reserve(end + (std::ssize(operands) - 1) * input.bytes());
    std::memcpy(shared, input.data, input.bytes());
    std::fill(shared + offset, shared + end, call.poison);
    output.data = shared + offset;

    Json message = describe_call(vector, call.work, release);
    message["poison"]["value"] = poison_value(call.poison, output.dtype);
    std::int64_t next = end;
    for (std::size_t index = 0; const Operand& operand : operands) {
        const bool is_input = operand.role == Operand::Role::kInput;
        message["operands"][index++]["offset"] = is_input ? 0 : next;
        if (!is_input) {
            write_operand(operand.role, input, shared + next);
            next += input.bytes();
        }
    }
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

#include "harness/devices/call.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kernels/formats/formats.h"

namespace sweep {

void Answer::keep() {
    if (kept) {
        return;
    }
    const auto room = [](const HostTensor& tensor) {
        return tensor.data == nullptr ? 0 : round_up(tensor.bytes(), sizeof(float));
    };
    kept = std::make_unique_for_overwrite<std::byte[]>(room(output) + room(input));
    std::byte* next = kept.get();
    for (HostTensor* tensor : {&output, &input}) {
        if (tensor->data != nullptr) {
            std::copy_n(tensor->data, tensor->bytes(), next);
            tensor->data = next;
            next += room(*tensor);
        }
    }
}

Answer lost_answer(std::string_view cause) {
    return {{.ending = Ending::kLost, .message = std::string(cause)}};
}

std::string describe_trespass(std::string_view place, std::optional<Core> core) {
    return fmt::format("a write out of bounds damaged the neighbouring guard tensor {} {}", place,
                       core ? fmt::format("on core ({},{})", core->x, core->y) : "in DRAM");
}

double poison_value(std::byte poison, DType dtype) {
    std::vector<std::byte> tile(tile_bytes(dtype), poison);
    std::array<float, kTileElements> values{};
    unpack_tile(dtype, tile.data(), values.data());
    return is_integer(dtype) ? double{1} * std::bit_cast<std::int32_t>(values[0]) : values[0];
}

}  // namespace sweep

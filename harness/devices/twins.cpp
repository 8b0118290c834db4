#include "harness/devices/twins.h"

#include <algorithm>
#include <utility>

namespace sweep {
namespace {

constexpr std::int64_t kTableElements = 65536;
constexpr std::int64_t kMostKeptBytes = std::int64_t{256} << 20;

enum class TwinKind : std::uint8_t { kTable, kLongestInput, kOwnShape };

// Most ops give another dtype only in a preallocated output.
OutputMode plainest_output(const Vector& vector) {
    return vector.output_dtype && vector.op->conversion == Conversion::kNone ? OutputMode::kPreallocated
                                                                             : OutputMode::kNew;
}

TwinKind twin_kind(const Vector& vector) {
    const bool has_blocks = is_block_float(vector.dtype) || is_block_float(vector.result_dtype());
    if (vector.op->kept_columns != nullptr || (has_blocks && vector.shape.width() % kBlockElements != 0)) {
        return TwinKind::kOwnShape;
    }
    return vector.dtype == DType::kBfloat16 && !vector.output_dtype ? TwinKind::kTable : TwinKind::kLongestInput;
}

// The twin with the shape left out, which is all that its input depends on.
Vector without_shape(const Vector& vector) {
    Vector twin = twin_of(vector);
    twin.shape = {};
    return twin;
}

// Vectors with one key share a launch.
Vector key_of(const Vector& vector) {
    const TwinKind kind = twin_kind(vector);
    if (kind == TwinKind::kTable) {
        return {.op = vector.op, .params = vector.params, .stimulus = {Stimulus::Kind::kExhaustive}};
    }
    return kind == TwinKind::kOwnShape ? twin_of(vector) : without_shape(vector);
}

}  // namespace

bool Twins::knows(const Vector& vector) const {
    const auto found = launched_.find(vector_id(key_of(vector)));
    if (found == launched_.end()) {
        return false;
    }
    const Launched& launched = found->second;
    return !launched.failure.empty() || twin_kind(vector) == TwinKind::kTable ||
           std::ssize(launched.output) >= vector.shape.elements() * element_bytes(vector.result_dtype());
}

SideCall Twins::launch_for(const Vector& vector, const HostTensor& input) {
    Vector twin = key_of(vector);
    if (twin_kind(vector) == TwinKind::kOwnShape) {
        return {std::move(twin), input};
    }
    std::int64_t elements = kTableElements;
    if (twin_kind(vector) == TwinKind::kLongestInput) {
        // Doubling keeps the launches few.
        const auto shorter = launched_.find(vector_id(twin));
        const std::int64_t known =
            shorter == launched_.end() ? 0 : std::ssize(shorter->second.output) / element_bytes(twin.result_dtype());
        elements = std::min(round_up(std::max(input.elements, 2 * known), kTileElements), Shape::kMaxElements);
    }
    twin.shape = {{elements / kTileSide, kTileSide}};
    input_.resize(elements * element_bytes(twin.dtype));
    generate_input(twin.input_spec(), 0, elements, input_.data());
    return {std::move(twin), {input_.data(), vector.dtype, elements}};
}

void Twins::learn(const Vector& vector, const HostTensor& output, std::string failure) {
    if (launched_bytes_ > kMostKeptBytes) {
        forget();
    }
    const std::int64_t bytes = output.data == nullptr ? 0 : output.bytes();
    launched_[vector_id(key_of(vector))] = {{output.data, output.data + bytes}, std::move(failure)};
    launched_bytes_ += bytes;
}

HostTensor Twins::output_of(const Vector& vector, const HostTensor& input) {
    const Launched& launched = launched_.at(vector_id(key_of(vector)));
    if (!launched.failure.empty()) {
        return {};
    }
    if (twin_kind(vector) != TwinKind::kTable) {
        return {launched.output.data(), vector.result_dtype(), input.elements};
    }
    if (const VectorId id = vector_id(without_shape(vector)); std::exchange(looked_up_id_, id) != id) {
        looked_up_.clear();
    }
    const auto* table = reinterpret_cast<const std::uint16_t*>(launched.output.data());
    const auto* bits = reinterpret_cast<const std::uint16_t*>(input.data);
    if (const std::int64_t done = std::ssize(looked_up_); done < input.elements) {
        looked_up_.resize(input.elements);
        std::transform(bits + done, bits + input.elements, looked_up_.begin() + done,
                       [table](std::uint16_t value) { return table[value]; });
    }
    return {reinterpret_cast<const std::byte*>(looked_up_.data()), input.dtype, input.elements};
}

const std::string& Twins::failure_of(const Vector& vector) const {
    return launched_.at(vector_id(key_of(vector))).failure;
}

void Twins::forget() {
    launched_.clear();
    launched_bytes_ = 0;
    looked_up_.clear();
}

bool is_plain(const Vector& vector) {
    return vector.layout == Layout::kTile && vector.memory == Memory{} &&
           vector.output_memory.value_or(Memory{}) == Memory{} && vector.tile == kUsualTile &&
           vector.output == plainest_output(vector) && !vector.output_shape && !vector.sub_core_grids &&
           vector.after.empty();
}

Vector twin_of(const Vector& vector) {
    return {.op = vector.op,
            .params = vector.params,
            .shape = vector.shape,
            .dtype = vector.dtype,
            .stimulus = vector.stimulus,
            .seed = vector.seed,
            .output = plainest_output(vector),
            .output_dtype = vector.output_dtype};
}

}  // namespace sweep

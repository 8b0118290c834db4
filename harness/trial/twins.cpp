#include "harness/trial/twins.h"

#include <algorithm>
#include <utility>

namespace sweep {
namespace {

constexpr std::int64_t kTableElements = 65536;
constexpr std::int64_t kMostKeptBytes = std::int64_t{256} << 20;

// Most ops give another dtype only in a preallocated output.
OutputMode plainest_output(const Vector& vector) {
    return vector.output_dtype && vector.op->conversion == Conversion::kNone ? OutputMode::kPreallocated
                                                                             : OutputMode::kNew;
}

// The twin with the shape left out, which is all that its input depends on.
Vector without_shape(const Vector& vector) {
    Vector twin = twin_of(vector);
    twin.shape = {};
    return twin;
}

}  // namespace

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

bool has_shared_twin(const Vector& vector) {
    const bool has_blocks = is_block_float(vector.dtype) || is_block_float(vector.result_dtype());
    return vector.op->kept_columns == nullptr && (!has_blocks || vector.shape.width() % kBlockElements == 0);
}

Answer Twins::shared(const Vector& vector, const HostTensor& input, const Ask& ask) {
    const bool is_table = vector.dtype == DType::kBfloat16 && !vector.output_dtype;
    Vector twin = is_table ? Vector{.op = vector.op, .params = vector.params, .stimulus = {Stimulus::Kind::kExhaustive}}
                           : without_shape(vector);
    const VectorId key = vector_id(twin);
    const auto found = answers_.find(key);
    Answer answer = found == answers_.end() ? Answer{} : found->second;
    if (const std::int64_t known = answer.output.elements; known < (is_table ? kTableElements : input.elements)) {
        // Doubling keeps the calls few.
        const std::int64_t elements =
            is_table ? kTableElements
                     : std::min(round_up(std::max(input.elements, 2 * known), kTileElements), Shape::kMaxElements);
        twin.shape = {{elements / kTileSide, kTileSide}};
        input_.reserve(elements * element_bytes(twin.dtype));
        generate_input(twin.input_spec(), 0, elements, input_.data());
        answer = learn(key, ask(twin, {input_.data(), twin.dtype, elements}));
    }
    if (answer.output.data != nullptr && is_table) {
        answer.output = look_up(vector, answer.output, input);
    }
    answer.output.elements = input.elements;
    return answer;
}

Answer Twins::own(const Vector& vector, const HostTensor& input, const Ask& ask) {
    const Vector twin = twin_of(vector);
    const VectorId key = vector_id(twin);
    const auto found = answers_.find(key);
    return found != answers_.end() ? found->second : learn(key, ask(twin, input));
}

Answer Twins::learn(VectorId key, Answer answer) {
    if (answer.output.data != nullptr) {
        if (kept_bytes_ > kMostKeptBytes) {
            forget();
        }
        answer.keep();
        kept_bytes_ += answer.output.bytes();
        answers_[key] = answer;
    }
    return answer;
}

HostTensor Twins::look_up(const Vector& vector, const HostTensor& table, const HostTensor& input) {
    if (const VectorId id = vector_id(without_shape(vector)); std::exchange(looked_up_id_, id) != id) {
        looked_up_elements_ = 0;
    }
    const auto* outputs = reinterpret_cast<const std::uint16_t*>(table.data);
    const auto* bits = reinterpret_cast<const std::uint16_t*>(input.data);
    if (const std::int64_t done = looked_up_elements_; done < input.elements) {
        std::transform(bits + done, bits + input.elements, looked_up_.reserve<std::uint16_t>(input.elements) + done,
                       [outputs](std::uint16_t value) { return outputs[value]; });
        looked_up_elements_ = input.elements;
    }
    return {looked_up_.data(), table.dtype, input.elements};
}

void Twins::forget() {
    answers_.clear();
    kept_bytes_ = 0;
    looked_up_elements_ = 0;
}

}  // namespace sweep

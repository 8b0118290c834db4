#include "harness/trial/twins.h"

#include <algorithm>
#include <utility>

#include "sweeps/vector/forms.h"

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
    // The memory settles most calls, and costs no placement to ask.
    return vector.memory == Memory{} && vector.after.empty() && !vector.output_shape &&
           forms_of(vector) == forms_of(twin_of(vector));
}

Vector twin_of(const Vector& vector) {
    return {.op = vector.op,
            .params = vector.params,
            .shape = vector.shape,
            .dtype = vector.dtype,
            .stimulus = vector.stimulus,
            .seed = vector.seed,
            .output = plainest_output(vector),
            .output_dtype = vector.output_dtype,
            .scalar_types = vector.scalar_types};
}

bool has_shared_twin(const Vector& vector) {
    const bool has_blocks = is_block_float(vector.dtype) || is_block_float(vector.result_dtype());
    return vector.op->kept_columns == nullptr && (!has_blocks || vector.shape.width() % kBlockElements == 0);
}

Answer Twins::shared(const Vector& vector, const HostTensor& input, const Ask& ask) {
    const bool is_table = vector.dtype == DType::kBfloat16 && !vector.output_dtype;
    Vector twin = is_table ? Vector{.op = vector.op,
                                    .params = vector.params,
                                    .stimulus = {Stimulus::Kind::kExhaustive},
                                    .scalar_types = vector.scalar_types}
                           : without_shape(vector);
    // The id itself is that of a twin of rank 0, whose one element has no neighbours in its block.
    const VectorId key = ~vector_id(twin);
    HostTensor output{nullptr, twin.result_dtype(), is_table ? kTableElements : input.elements};
    // A call may make us forget the earlier ones, if it takes a new process.
    while (std::ssize(outputs_[key]) < output.bytes()) {
        const std::int64_t known = std::ssize(outputs_[key]) / element_bytes(output.dtype);
        const std::int64_t count =
            round_up(std::max(output.elements - known, std::min(known / 4, kTableElements)), kTileElements);
        twin.shape = {{count / kTileSide, kTileSide}};
        HostTensor part{nullptr, twin.dtype, count};
        if (!is_table && known + count <= input.elements) {
            part.data = input.data + known * element_bytes(twin.dtype);
        } else {
            generate_input(twin.input_spec(), known, count, input_.reserve(part.bytes()));
            part.data = input_.data();
        }
        Answer answer = ask(twin, part);
        if (answer.output.data == nullptr) {
            return answer;
        }
        keep(key, known * element_bytes(output.dtype), answer.output);
    }
    output.data = outputs_[key].data();
    return {{.ending = Ending::kAnswered}, is_table ? look_up(vector, output, input) : output};
}

Answer Twins::own(const Vector& vector, const HostTensor& input, const Ask& ask) {
    const Vector twin = twin_of(vector);
    const VectorId key = vector_id(twin);
    if (outputs_[key].empty()) {
        Answer answer = ask(twin, input);
        if (answer.output.data == nullptr) {
            return answer;
        }
        keep(key, 0, answer.output);
    }
    return {{.ending = Ending::kAnswered}, {outputs_[key].data(), twin.result_dtype(), input.elements}};
}

void Twins::keep(VectorId key, std::int64_t offset, const HostTensor& output) {
    if (offset == 0 && kept_bytes_ > kMostKeptBytes) {
        forget();
    }
    if (std::vector<std::byte>& kept = outputs_[key]; std::ssize(kept) == offset) {
        kept.insert(kept.end(), output.data, output.data + output.bytes());
        kept_bytes_ += output.bytes();
    }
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
    outputs_.clear();
    kept_bytes_ = 0;
    looked_up_elements_ = 0;
}

}  // namespace sweep

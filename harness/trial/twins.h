// Twins: the same op, called alone, on the same values in TILE layout and DRAM, with a new output.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "harness/devices/call.h"
#include "kernels/formats/page_buffer.h"

namespace sweep {

// Whether the vector is its own twin.
bool is_plain(const Vector& vector);
Vector twin_of(const Vector& vector);

// An input does not depend on its tensor's shape, so one call can answer for many vectors: in bfloat16 a call on all
// values, and otherwise one on each part of the input that no shorter vector had. That fails where an answer is known
// to depend on an element's position, or on which elements share its block.
bool has_shared_twin(const Vector& vector);

// The twins' outputs that one process has given.
class Twins {
public:
    using Ask = std::function<Answer(const Vector& twin, const HostTensor& input)>;

    // Both give what the twin made of `input`, the vector's own, and call `ask` only if they must. The output holds
    // until the next use.
    Answer shared(const Vector& vector, const HostTensor& input, const Ask& ask);
    Answer own(const Vector& vector, const HostTensor& input, const Ask& ask);

    // What a spent or sick process said is not to be trusted.
    void forget();

private:
    // Unless what came before `offset` has been forgotten.
    void keep(VectorId key, std::int64_t offset, const HostTensor& output);
    HostTensor look_up(const Vector& vector, const HostTensor& table, const HostTensor& input);

    std::map<VectorId, std::vector<std::byte>> outputs_;
    std::int64_t kept_bytes_ = 0;
    PageBuffer input_;
    // A bfloat16 table, looked up for the input with this id, so that comparing is a memcmp.
    VectorId looked_up_id_ = 0;
    PageBuffer looked_up_;
    std::int64_t looked_up_elements_ = 0;
};

}  // namespace sweep

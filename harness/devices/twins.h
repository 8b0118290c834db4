// The outputs of twins: the same call on the same values in TILE layout and DRAM, with a new output.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sweeps/vector/vector.h"

namespace sweep {

// A call that judging a vector needs besides the vector's own.
struct SideCall {
    Vector vector;
    HostTensor input;
};

// An input does not depend on its tensor's shape, so one launch answers for many vectors: in bfloat16 a launch over all
// values, and otherwise one over the longest input so far. Where an answer depends on an element's position, or on
// which elements share its block, the twin has the vector's own shape.
class Twins {
public:
    // Whether the twin's output is at hand, or known not to be had.
    bool knows(const Vector& vector) const;
    // The launch after which it will be. `input` is the vector's own. The call's views hold until the next.
    SideCall launch_for(const Vector& vector, const HostTensor& input);
    // With no data if the launch failed, for that reason.
    void learn(const Vector& vector, const HostTensor& output, std::string failure);

    // For a vector that it knows. Without data if the launch failed.
    HostTensor output_of(const Vector& vector, const HostTensor& input);
    const std::string& failure_of(const Vector& vector) const;

    // For a new process: what a spent or sick one said is not to be trusted.
    void forget();

private:
    struct Launched {
        std::vector<std::byte> output{};
        std::string failure{};
    };

    // By the id of key_of(vector).
    std::map<VectorId, Launched> launched_;
    std::int64_t launched_bytes_ = 0;
    std::vector<std::byte> input_;
    // A bfloat16 table, looked up for the input with this id, so that comparing is a memcmp.
    VectorId looked_up_id_ = 0;
    std::vector<std::uint16_t> looked_up_;
};

// Whether the vector is its own twin.
bool is_plain(const Vector& vector);
Vector twin_of(const Vector& vector);

}  // namespace sweep

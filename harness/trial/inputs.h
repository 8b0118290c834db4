// The inputs and references of the calls that are under way.
#pragma once

#include <array>

#include "harness/devices/call.h"
#include "harness/trial/job.h"

namespace sweep {

// It keeps two sequences of values, so that one call can be prepared while another of other values is judged.
class Inputs {
public:
    // The job's own call. Its input holds until this object is used again.
    Call call_for(const Job& job);
    // No call is under way, so the next sequence may take the latest one's place.
    void note_idle() { is_idle_ = true; }
    // The views hold until then too.
    const Expected& expected_for(const Job& job);

private:
    struct Source {
        Oracle oracle;
        std::uint64_t key = 0;
        // The latest that was asked of the oracle.
        std::optional<std::pair<Shape, Work>> asked;
        Expected expected;
    };

    std::size_t source_for(const InputSpec& spec) const;

    std::array<Source, 2> sources_;
    // That of the latest call, which may still be under way.
    std::size_t latest_ = 0;
    bool is_idle_ = true;
};

}  // namespace sweep

// Everything that a verdict rests on, as plain values: no tensor, no device and no cache.
#pragma once

#include "harness/devices/call.h"
#include "harness/trial/job.h"

namespace sweep {

// How a tensor differs from what it should be.
struct Flaw {
    std::string words{};
    std::optional<Damage> damage{};
    // As the fields of the same names in Result.
    std::int64_t wrong = 0;
    std::int64_t wrong_non_finite = 0;
    std::string worst{};
};

// One call, with its tensors measured.
struct Reading {
    Account account{};
    bool has_values = false;
    // Some element is not the reference's, before other right answers are allowed for.
    bool strays = false;
    // Against the reference, by the job's standard.
    std::optional<Flaw> inaccuracy{};
    // The platform's way with special values explains all of the inaccuracy.
    bool is_platforms = false;
    // Only for a job that needs a twin: the output is the reference itself, bit for bit.
    bool is_exact = false;
    // Only where there is no reference: the output holds nothing but poison.
    std::optional<Flaw> unwritten{};
    // The input as it was read back, against what was uploaded.
    std::optional<Flaw> input_change{};
};

// A call whose output was compared with an earlier one, bit for bit.
struct Comparand {
    Ending ending = Ending::kLost;
    bool has_values = false;
    // Why it has none.
    std::string message{};
    std::optional<Flaw> difference{};

    bool agrees() const { return has_values && !difference; }
};

// What a simulator did with the op and dtype on one plain tile.
struct PlainTile {
    Vector vector{};
    Ending ending = Ending::kLost;
    std::string message{};
    // A simulator has run this in the series' latest runs.
    bool ran_before = false;
};

// The calls that a verdict may need, in the order that they are asked for.
enum class Step : std::uint8_t {
    // These settle the status.
    kOwnCall,
    kPlainTile,
    // `identity` on special values, after which the own call is read again.
    kTraits,
    // An upload and a download of the input, to compare with the input as it was read back.
    kRoundTrip,
    // One plain call that answers for many shapes.
    kSharedTwin,
    kTwin,
    kTwinAgain,
    // The twin with its input's elements in another order, which is undone in its output.
    kShuffledTwin,

    // These only settle a failure's blame and stage.
    kAlone,
    kTwinControl,
    kTransfers,
    kIdentity,
};

constexpr bool settles_status(Step step) {
    return step < Step::kAlone;
}

// Whatever is empty has not been asked for.
struct Evidence {
    Job job{};
    // The latest own call, and how the one before it ended, if there were two.
    std::optional<Reading> own{};
    std::optional<Ending> earlier_ending{};

    std::optional<PlainTile> plain_tile{};
    bool sought_traits = false;
    // Against the input as it was read back.
    std::optional<Comparand> round_trip{};
    // Against the own output. The twin has one for each attempt.
    std::optional<Comparand> shared_twin{};
    std::vector<Comparand> twins{};
    // Against the twin's output.
    std::optional<Comparand> twin_again{};
    std::optional<Comparand> shuffled_twin{};

    // The status of the vector with no other call's programs in the cache.
    std::optional<Status> alone{};
    std::optional<Reading> twin_control{};
    // Of the input's form, and of the output's if that is another.
    std::optional<std::vector<Reading>> transfers{};
    std::optional<Reading> identity{};
};

}  // namespace sweep

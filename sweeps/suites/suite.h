// A suite: which specs to draw, and how to judge the outputs. docs/suites.md gives the file's form.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernels/inputs/stimulus.h"
#include "kernels/judge/criteria.h"
#include "shard_spec/generator.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/vector.h"

namespace sweep {

enum class ScalarChoice : std::uint8_t { kMixed, kDefault, kOther, kEach, kHard, kRetyped };
template <>
inline constexpr auto kNames<ScalarChoice> = std::to_array<std::string_view>({"mixed", "default", "other", "each",
                                                                              "hard", "retyped"});

// The combinations of forms, calls in pairs for the program cache, calls that the runtime should refuse, and sizes at
// which kernels change their path.
enum class Design : std::uint8_t { kForms, kPairs, kIllegal, kSizes };
template <>
inline constexpr auto kNames<Design> = std::to_array<std::string_view>({"forms", "pairs", "illegal", "sizes"});

// `count` draws of one kind, which step through every combination of the lists; one tensor that is given; or a design.
struct Group {
    SpecKind kind = SpecKind::kEven;
    std::optional<Vector> tensor{};
    std::optional<Design> design{};
    std::int64_t count = 1;
    std::vector<Strategy> strategies{Strategy::kHeight, Strategy::kWidth, Strategy::kBlock};
    std::vector<Orientation> orientations{Orientation::kRowMajor, Orientation::kColMajor};
    std::vector<bool> tile_layout{false, true};
    std::vector<std::int64_t> ranks{2, 3, 4};
    std::vector<Layout> layouts{Layout::kTile};
    std::vector<Buffer> buffers{Buffer::kDram, Buffer::kL1};
    SpecSizes sizes{};

    // Each of them that the op takes. If there are none, one of the op's is drawn for each tensor.
    std::vector<DType> dtypes{};
    // Each dtype that the op does not take.
    bool refused_dtypes = false;
    ScalarChoice scalars = ScalarChoice::kMixed;
    std::vector<Stimulus> stimuli{Stimulus{}};
    // Costlier ops leave the group out.
    std::optional<std::int64_t> max_cost{};
    // Only with --sharded or --interleaved, whichever it is.
    bool on_request = false;
    // From another suite. Its stimuli are not for a shape that the user gives.
    bool included = false;
    // A hash of the kind, the lists and the sizes, so that a change to one group leaves the vectors of the others
    // alone.
    std::uint64_t salt = 0;

    bool is_sharded() const;
};

struct Suite {
    std::vector<Group> groups{};
    // Leaves out what every release refuses.
    bool legal_only = false;
    // For a shape that is given: how many shardings of each layout, strategy and orientation.
    std::int64_t shardings_per_shape = 3;
    // By op name: where to draw its inputs.
    std::map<std::string, Interval, std::less<>> domains{};
    Criteria criteria{};
};

// A built-in suite's name, or a file. Empty is "nightly". Throws InputError.
Suite load_suite(const std::string& name);
Suite parse_suite(const Json& json);

// Throws InputError if the suite would give so many ops more vectors than a run can hold.
void check_size(const Suite& suite, std::int64_t ops, const std::string& name);

}  // namespace sweep

// The separate ways of looking at a wrong output, which describe_damage weighs against each other.
#pragma once

#include <optional>

#include "kernels/judge/damage.h"

namespace sweep {

struct Clue {
    std::string pattern;
    std::string words;
};

struct PlaceClues {
    // The part of the tensor that holds every wrong element, if chance would not have put them all there.
    std::optional<Clue> region;
    std::vector<std::int64_t> wrong_shards;
};

PlaceClues look_at_places(const MarkedOutput& marked);

// "core (1,0) got shard 2, ...", if the wrong shards are other shards' answers.
std::optional<std::string> trace_shards(const MarkedOutput& marked, const std::vector<std::int64_t>& wrong_shards);

struct InputClues {
    std::vector<std::string> classes;
    std::vector<Interval> intervals;
    // Empty if the wrong elements do not follow their inputs.
    std::optional<Clue> clue;
    // The inputs run through the bit patterns in order, so that a stretch of them is also a place.
    bool exhaustive = false;
};

InputClues look_at_inputs(const MarkedOutput& marked);

}  // namespace sweep

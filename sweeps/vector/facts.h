// A vector's facts: its fields and what follows from them. They are the columns that every condition speaks of.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include <functional>
#include "sweeps/vector/vector.h"

namespace sweep {

// Empty is SQL's NULL: a fact about shards has no value for an interleaved tensor.
using FactValue = std::variant<std::monostate, std::int64_t, double, std::string>;

enum class FactType : std::uint8_t { kText, kCount, kFlag, kReal };

struct FactSource {
    const Vector& vector;
    Placement input;
    Placement output;
};

// How often faults turn on a fact. Of two that fit a run equally well, triage names the likelier.
enum class Likelihood : std::uint8_t {
    kUsual,
    kHigh,
    kLow,
    kRare,
    // It singles out vectors instead of describing them.
    kNever,
};

struct Fact {
    std::string_view name;
    FactType type;
    // A noun ("the width"), or for a flag a clause that is true when it is set ("the shards are uneven").
    std::string_view words;
    std::function<FactValue(const FactSource&)> value;
    // For a flag, the clause that is true when it is not set.
    std::string_view opposite{};
    Likelihood likelihood = Likelihood::kUsual;
    // It is NULL for an interleaved input, and `value` is called only for a sharded one.
    bool needs_shards = false;
    // It is NULL for an interleaved output.
    bool needs_output_shards = false;

    FactValue of(const FactSource& source) const {
        return needs_shards && !source.input.is_sharded() ? FactValue{} : value(source);
    }
};

// Each is a column of the database, which fills in a new one as it migrates. A new fact goes last.
std::span<const Fact> vector_facts();
// The second part of that list, given the first, which must outlive it.
std::vector<Fact> call_facts(std::span<const Fact> of_input);

// In the order of vector_facts(). The vector has an op.
std::vector<FactValue> facts_of(const Vector& vector);

}  // namespace sweep

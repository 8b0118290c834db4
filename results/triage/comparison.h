// The tests that a condition can make: whether each holds, and how it is said.
#pragma once

#include "sweeps/vector/facts.h"

namespace sweep::mining {

enum class Test : std::uint8_t { kBelow, kAtMost, kEqual, kMultipleOf, kAmong };

struct Phrase {
    std::string sql;
    std::string words;
};

// Empty for NULL and for a text.
std::optional<double> number_in(const FactValue& value);

// For any test but kAmong.
bool passes(double left, Test test, double right);

// "width % 16 != 0", and "the width is not a multiple of 16"
Phrase phrase_of(const Phrase& left, Test test, bool negated, const Phrase& right);

}  // namespace sweep::mining

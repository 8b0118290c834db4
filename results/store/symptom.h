// How a failure shows, without what differs from vector to vector. Whoever asks whether two failures are the same asks
// here: a verdict's controls, second attempts, quarantine, known issues, triage, shrinking and `diff`.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "results/store/result.h"

namespace sweep {

// What is empty is not known, as in an imported result.
struct Symptom {
    std::optional<Status> status{};
    std::optional<Stage> stage{};
    // Where an output was examined, the kind of its damage. Patterns that one cause shows by turns are of one kind.
    std::string damage{};
    // As message_pattern gives it. Beside `damage` it only repeats that, with figures, and is not compared.
    std::string message{};

    // For grouping: symptoms with one key are the same, and know as much.
    auto key() const { return std::tuple(status, stage, damage, damage.empty() ? message : std::string()); }
    bool operator<(const Symptom& other) const { return key() < other.key(); }
    // Whether it says more than the status and the stage.
    bool is_telling() const { return !damage.empty() || !message.empty(); }
};

// The first line, with N for each number or list of numbers.
std::string message_pattern(std::string_view message);

// The failure that a result stands for: itself, or the first attempt of a pass that took two.
Result failed_attempt(const Result& result);

// Of the failed attempt.
Symptom symptom_of(const Result& result);

// What only one of the two knows is no difference.
bool same_symptom(const Symptom& one, const Symptom& other);

}  // namespace sweep

// A user's SQL condition over `facts`, evaluated for a vector that need not be stored.
#pragma once

#include <memory>
#include <string>

#include "results/result.h"
#include "sweeps/vector.h"

namespace sweep {

// What a condition may know of the run.
struct RunFacts {
    std::string device{};
    std::string chip{};
    std::string runtime{};
    std::string arch{};
    std::string platform{};
};

// Not for two threads at once.
class Condition {
public:
    // Before a run there is only the vector to speak of.
    enum class Scope : std::uint8_t { kVector, kResult };

    // A condition that takes more of SQLite's instructions than this for one vector is taken to be endless.
    static constexpr int kMaxInstructions = 1'000'000;

    // Throws InputError unless `sql` is one expression over the facts in scope.
    Condition(const std::string& sql, Scope scope);
    Condition(Condition&&) noexcept;
    Condition& operator=(Condition&&) noexcept;
    ~Condition();

    bool holds(const Vector& vector, const RunFacts& run = {}, const Result& result = {}) const;

private:
    struct Prepared;
    std::unique_ptr<Prepared> prepared_;
};

}  // namespace sweep

// Users' SQL conditions over `facts`, evaluated for a vector that need not be stored.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "results/store/result.h"
#include "sweeps/vector/facts.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// What a condition may know of the run.
struct RunFacts {
    std::string device{};
    std::string chip{};
    std::string runtime{};
    std::string arch{};
    std::string platform{};
};

// Many conditions, evaluated together. Each means what it does over the view `facts`. Only the facts that they read
// are computed, and answers are remembered by those facts' values. Not for two threads at once.
class ConditionList {
public:
    // Before a run there is only the vector to speak of.
    enum class Scope : std::uint8_t { kVector, kResult };

    // A condition that takes more of SQLite's instructions than this for one vector is taken to be endless.
    static constexpr int kMaxInstructions = 1'000'000;

    explicit ConditionList(Scope scope);
    ConditionList(ConditionList&&) noexcept;
    ConditionList& operator=(ConditionList&&) noexcept;
    ~ConditionList();

    // Returns its index, counted from 0. Throws InputError unless `sql` is one expression over the facts in scope.
    std::size_t add(const std::string& sql);

    // Whether any condition reads the fact, however it spells the name. `name` is in lower case.
    bool reads(std::string_view name) const;

    // The indices of the conditions that hold, in rising order. Throws InputError if one cannot be evaluated.
    std::vector<std::size_t> holding(const Vector& vector, const RunFacts& run = {}, const Result& result = {}) const;

private:
    struct Prepared;
    std::unique_ptr<Prepared> prepared_;
};

// A list of one.
class Condition {
public:
    using Scope = ConditionList::Scope;

    Condition(const std::string& sql, Scope scope) : list_(scope) { list_.add(sql); }

    bool reads(std::string_view name) const { return list_.reads(name); }
    bool holds(const Vector& vector, const RunFacts& run = {}, const Result& result = {}) const {
        return !list_.holding(vector, run, result).empty();
    }

private:
    ConditionList list_;
};

// As SQL writes the value.
std::string sql_literal(const FactValue& value);

}  // namespace sweep

// What triage knows of a run: the facts and the outcome of each result that has a verdict.
#pragma once

#include <map>

#include "kernels/judge/damage.h"
#include "results/triage/fact_table.h"
#include "results/triage/triage.h"

namespace sweep::mining {

// How a failure looks, without what differs from vector to vector.
struct Signature {
    std::string expected{};
    Status status = Status::kFail;
    std::optional<Stage> stage{};
    // Damage::pattern where an output was examined, and otherwise the masked message.
    std::string pattern{};
    std::string message{};

    // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied comparison with 0 for a pointer.
    auto operator<=>(const Signature&) const = default;
};

// Of the first attempt, if the result is unstable.
Signature signature_of(const Result& result);

// Patterns that point to one kind of cause are their own family. The rest, which one cause shows by turns as the op
// and the shape change, are all of the family "".
std::string_view family_of(std::string_view pattern);

// With its pattern's family in place of the pattern.
Signature look_of(const Signature& signature);

struct Failure {
    // The key is 0 for a probe.
    VectorKey key = 0;
    std::string id{};
    std::string op{};
    std::int64_t elements = 0;
    Stimulus stimulus{};
    Signature signature{};
    std::optional<Blame> blame{};
    // Masked.
    std::string message{};
    // Without its cores.
    std::optional<Damage> damage{};
};

Failure failure_of(const Result& stored);

// A plain tensor fails alike, so the placement is not at fault.
inline bool twin_fails_too(std::optional<Blame> blame) {
    return blame.value_or(Blame::kPlacement) != Blame::kPlacement;
}

// Hashes. Ops and dtypes share their tensors, so two rows with one of these are not independent evidence.
struct Likeness {
    std::uint64_t shape;
    std::uint64_t tensor;
};

class Observations {
public:
    Observations(Database& database, std::int64_t run);

    // A probe, which must outlive this. Its row comes after those of the run.
    void add(const Probe& probe);

    // The rows that meet a condition about the vector. Throws InputError if it is none.
    Rows rows_where(const std::string& condition) const;

    FactTable table() const { return facts_.build(); }
    // Every other row of the table passed.
    const std::map<Row, Failure>& failures() const { return failures_; }
    // These have no row: they say nothing about their own facts.
    const std::vector<Failure>& unstable() const { return unstable_; }
    // By row.
    const std::vector<Likeness>& likenesses() const { return likenesses_; }
    Row run_rows() const { return run_rows_; }

private:
    void add(const std::vector<FactValue>& facts, const Result& result, VectorKey key, std::string id);

    Database& database_;
    std::int64_t run_;
    // For the run's rows, and then for the probes'.
    std::vector<VectorKey> keys_;
    std::vector<const Vector*> probed_;
    FactTable::Builder facts_;
    std::vector<Likeness> likenesses_;
    Row run_rows_ = 0;
    std::map<Row, Failure> failures_;
    std::vector<Failure> unstable_;
};

}  // namespace sweep::mining

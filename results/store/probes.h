// The `probes` and `experiments` tables: vectors that were tried beside a run, and the conditions that they confirmed.
// They are not in `facts`, and count in no pass rate. Whoever writes holds a WriteTransaction.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/store/store.h"

namespace sweep {

enum class ProbeRole : std::uint8_t {
    // In format 2: a result of the run itself, which cost no call.
    kRun,
    // A vector that an experiment chose.
    kProbe,
    // The answer of `sweep shrink`, which belongs to no experiment.
    kShrunk,
};
template <>
inline constexpr auto kNames<ProbeRole> = std::to_array<std::string_view>({"run", "probe", "shrunk"});

struct Probe {
    Vector vector{};
    // Only its status, stage, blame, message, wrong, worst and damage are stored.
    Result result{};
    ProbeRole role = ProbeRole::kProbe;
    // The failure that it was tried for.
    VectorKey origin = 0;
    // Its own, once it is stored.
    VectorKey key = 0;
};

// A condition, and how people say it.
struct WordedCondition {
    // SQL over `facts` that speaks of the vector only.
    std::string condition{};
    // "the dtype is bfloat8_b and the width is not a multiple of 16". Empty if the condition is "1".
    std::string words{};
    // For a title, without the ops: "in bfloat8_b when the width is not a multiple of 16".
    std::string phrase{};
};

// A condition that new calls did not refute.
struct Confirmation : WordedCondition {
    // A clause on what it predicted.
    std::string evidence{};
    // Of the failure that it explains.
    Status status = Status::kFail;
    std::optional<Blame> blame{};
};

void store_probe(Database& database, std::int64_t run, const Probe& probe);
// For a vector that `sweep shrink` made, unless it is stored.
void store_shrunk(Database& database, std::int64_t run, const Vector& vector, const Result& result);
// In the order that they were tried.
std::vector<Probe> probes_of(Database& database, std::int64_t run);

// Replaces one that explains the same failure.
void store_confirmation(Database& database, std::int64_t run, VectorKey origin, const Confirmation& confirmation);
std::vector<Confirmation> confirmations_of(Database& database, std::int64_t run);

// With their confirmations, after the results that they explain.
void copy_probes(Database& source, std::int64_t source_run, Database& database, std::int64_t run);

struct ProbeResult {
    std::int64_t run = 0;
    Result result{};
};

// The vector's latest result as a probe, of that run or of any.
std::optional<ProbeResult> find_probe(Database& database, VectorKey key, std::optional<std::int64_t> run);

}  // namespace sweep

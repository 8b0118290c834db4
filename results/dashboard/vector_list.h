// The vectors that get a page of their own: those that failed, and those that changed.
#pragma once

#include "results/compare/diff.h"
#include "results/dashboard/history.h"
#include "results/dashboard/site.h"

namespace sweep {

// What is known of a listed vector beyond its result.
struct Listing {
    std::vector<std::pair<ChangeKind, std::string>> changes{};
    // The finding's number, "unexplained", or empty.
    std::string finding{};
};

struct VectorList {
    // A browser sorts and filters this many without a pause.
    static constexpr std::size_t kMostVectors = 50'000;
    static constexpr std::size_t kVectorsPerFile = 200;

    std::map<VectorKey, Listing> vectors{};
    // Past the limit, new failures are kept first, then the other failures.
    std::int64_t left_out = 0;

    std::vector<VectorKey> keys() const;
};

VectorList choose_vectors(Database& database, const Run& run, const std::optional<Diff>& diff);

// Writes the list as "vectors", and the details as "vectors-0" and so on. Returns how many each op has.
std::map<std::string, std::int64_t> write_vectors(Site& site, Database& database, const Run& run,
                                                  const VectorList& list, const History& history,
                                                  const std::string& database_path);

}  // namespace sweep

// Keeping repeated crashes and hangs from eating the night: after a few of one kind, the vectors like them are held.
#pragma once

#include <deque>
#include <map>

#include "results/store/result.h"
#include "sweeps/vector/facts.h"

namespace sweep {

// What two crashes or hangs share if they are of one kind. Empty for a result that cost no worker.
std::string loss_kind(const Result& result);

// "Like them" is everything that the lost vectors have in common, narrowed until it leaves out those that survived.
class Quarantine {
public:
    void observe(const Vector& vector, const Result& result);

    bool is_empty() const { return groups_.empty(); }
    // Changes whenever what is held may have changed.
    std::int64_t version() const { return version_; }
    // Its `not_run` result, if the vector is like those that were lost.
    std::optional<Result> holds(const Vector& vector) const;

private:
    using Traits = std::vector<FactValue>;

    // A trait that is at least, at most or exactly some value.
    struct Bound {
        enum class Side : std::uint8_t { kEqual, kAtLeast, kAtMost };

        std::size_t trait;
        Side side;
        FactValue value;

        bool admits(const Traits& traits) const;
    };

    struct Group {
        std::vector<Bound> bounds;
        std::string reason{};
        NotRunCause cause{};

        bool admits(const Traits& traits) const;
    };

    struct Losses {
        std::deque<Traits> vectors;
        std::string message;
        // Vectors that are held for a failure of the harness have that as their cause, so that --resume runs them.
        NotRunCause cause{};
    };

    struct Survivor {
        Vector vector;
        // Computed when first needed, which in most runs is never.
        Traits traits{};
    };

    // Empty if too many survivors are like the members.
    std::optional<Group> enclose(const std::vector<const Traits*>& members) const;
    void regroup();

    std::map<std::string, Losses> losses_;
    std::deque<Survivor> survivors_;
    std::vector<Group> groups_;
    std::int64_t version_ = 0;
};

}  // namespace sweep

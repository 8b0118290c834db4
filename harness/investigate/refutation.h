// The condition of one failure's cause, what it has predicted, and the vector that is likeliest to prove it wrong.
#pragma once

#include "results/triage/causes.h"
#include "shard_spec/random.h"

namespace sweep {

class Refutation {
public:
    // `origin` is the failure, `plainest` what it shrank to, and `untried` the rows that may become probes.
    Refutation(const mining::Observations& seen, mining::Row origin, mining::Row plainest, mining::Rows untried);

    // Null while the failure has none.
    const mining::Cause* cause() const { return cause_ ? &*cause_ : nullptr; }
    bool expects_failure(mining::Row row) const { return cause_ && !cause_->meeting(seen_.table, {row}).empty(); }

    // Empty once nothing is left that could refute the condition. It never gives a row twice.
    std::optional<mining::Row> choose(Random& random);
    // Once the row has its result. If that was not foreseen, the causes are fitted again.
    void learn(mining::Row row);
    // What the condition has predicted since it last changed, if that is enough to confirm it.
    std::optional<std::string> evidence() const;

private:
    // The vectors that meet the condition, those that lack one of its terms alone, or all that do not meet it.
    struct Side {
        mining::Rows rows;
        // The feature of the term that they lack, and whether that is a size and not a form.
        std::optional<std::size_t> edge{};
        bool is_size = false;
    };

    void refit();
    mining::Rows like_origin(const mining::Rows& rows) const;
    // Of the judged rows, those that contradict the condition, and those that bear it out. A failure outside it
    // contradicts it only if it has the origin's symptom, and no other cause.
    std::pair<mining::Rows, mining::Rows> misses_and_hits(const mining::Rows& rows) const;
    bool is_too_wide() const;
    bool fits_well() const;
    mining::Rows failures_beyond(const Side& side) const;
    // By how many passes a term's side bears the term out. Negative if too many of its vectors fail.
    std::int64_t lead_of(const Side& side) const;
    std::optional<mining::Row> best_on(const Side& side, bool is_owed, Random& random) const;

    const mining::Observations& seen_;
    mining::Row origin_;
    mining::Row plainest_;
    mining::Rows untried_;
    std::optional<mining::Cause> cause_;
    // The rows that other causes account for, and that could fail for their sake.
    mining::Rows foreign_;
    // The inside comes first, and the whole outside last.
    std::vector<Side> sides_;
    // For each rival condition, the rows on which it differs.
    std::vector<mining::Rows> disputes_;
    // The probes since the condition last changed.
    mining::Rows predicted_;
    std::size_t turn_ = 0;
};

}  // namespace sweep

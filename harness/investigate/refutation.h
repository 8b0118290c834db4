// Which untried vector is likeliest to prove a condition wrong.
#pragma once

#include <map>

#include "results/triage/causes.h"
#include "shard_spec/random.h"
#include "sweeps/vector/forms.h"

namespace sweep {

// A vector that has a row and no result.
struct Candidate {
    Vector vector;
    Forms forms;
    // From count_foreign_traits.
    int foreign = 0;
};
using Candidates = std::map<mining::Row, Candidate>;

// For one fit of one cause. The observations must outlive it, and gain no row.
class Refutation {
public:
    // Vectors that another of `causes` claims could fail for its sake, and are never chosen.
    Refutation(mining::Observations& observations, const std::vector<mining::Cause>& causes, const mining::Cause& cause,
               const Candidates& candidates);

    // Each of these is empty if there is no such row, and never gives one twice.
    // One on which the condition and a rival disagree, as long as that rival has been right.
    std::optional<mining::Row> disputed(Random& random);
    // One that meets it, and is least like those that have been seen to. With `only_new_form`, one with a name, a
    // flag or a pair of forms that none of them has: a condition that names no dtype claims all of them.
    std::optional<mining::Row> inside(bool only_new_form, Random& random);
    // One that meets all of its terms but one, which is each of them by turns.
    std::optional<mining::Row> near_miss(Random& random);
    // A near miss with a name that none has had, for a fact that the condition names: one dtype may stand for several.
    std::optional<mining::Row> other_name(Random& random);
    // The one that is most like a row whose result was not foreseen.
    std::optional<mining::Row> neighbour_of(mining::Row row, Random& random);

private:
    using Merit = std::function<double(mining::Row)>;

    std::optional<mining::Row> take_best(const mining::Rows& rows, const Merit& merit, Random& random);
    Merit novelty_among(const mining::Rows& seen) const;
    // Those of `rows` that meet `rest`, and not the whole condition.
    mining::Rows meeting_only(const mining::Conjunction& rest, const mining::Rows& rows) const;
    mining::Rows without_likely_hangs(const mining::Rows& rows);

    const mining::Observations& observations_;
    const mining::FactTable& table_;
    const mining::Cause& cause_;
    const Candidates& candidates_;
    mining::Rows open_;
    std::vector<mining::Conjunction> rivals_;
    mining::Rows taken_;
    std::size_t turn_ = 0;
    // Where the failures are hangs, as fitted to so many of them.
    std::vector<mining::Conjunction> hang_conditions_;
    std::size_t hangs_fitted_ = 0;
};

}  // namespace sweep

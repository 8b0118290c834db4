// What an experiment believes of one failure's cause, and which vector would test that best.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/store/probes.h"
#include "results/triage/observations.h"
#include "results/triage/terms.h"
#include "shard_spec/random.h"

namespace sweep {

// Whether the result shows a fault with the same blame as `origin`. Empty if it says nothing either way.
std::optional<bool> strikes_like(const Result& origin, const Result& result);

class Hypothesis {
public:
    // `known` have results, and begin with the failure to explain. `plainest` is among them, and fails too.
    Hypothesis(const std::vector<Probe>& known, const Vector& plainest, const std::vector<Vector>& candidates);

    // One of the candidates. Null if none is left that could test the condition.
    const Vector* choose(Random& random);
    // A condition that is silent on a dtype, an op or a form claims it. This is a candidate that it claims, with one
    // such trait that has seldom been tried there. Null if there is none.
    const Vector* choose_untried(Random& random);
    // Whether the result of the chosen vector is one that the condition did not foresee.
    bool is_surprised_by(const Result& result) const;
    void learn(const Result& result);

    // Whether the condition has been right about so many new shapes on each side, and seldom wrong.
    bool has_predicted(std::size_t count) const;
    void conclude(Experiment& experiment) const;

private:
    struct Case {
        Vector vector;
        unsigned foreign_traits = 0;
        bool is_open = false;
        mining::Signature look{};

        int foreign_count() const { return std::popcount(foreign_traits); }
    };

    void add_case(const Vector& vector, const Vector& plainest, mining::FactTable::Builder& facts);
    void label(mining::Row row, const Result& result, mining::Examples& examples);
    void fit();
    bool take_counterexamples();
    mining::Rows meeting(const std::vector<mining::Rule>& rules, const mining::Rows& rows) const;
    mining::Rows disputed(const mining::Rows& open) const;
    mining::Rows on_side(bool inside, const mining::Rows& open, Random& random) const;
    double interest_of(mining::Row row) const;
    mining::Rows open_rows() const;
    mining::Rows without_likely_hangs(const mining::Rows& rows) const;
    const Vector* choose_among(mining::Rows rows, Random& random);

    Result origin_;
    std::vector<Case> cases_;
    mining::FactTable table_;
    mining::Rows anchors_;
    mining::Examples examples_;
    // Results that are only looked at when they contradict the condition, which keeps a fit quick.
    mining::Examples reserve_;

    // The cause strikes where any of `rules_` holds. `other_causes_` account for failures outside it.
    std::vector<mining::Rule> rules_;
    std::vector<mining::Rule> other_causes_;
    std::vector<mining::Rule> rivals_;
    bool leaves_failures_ = false;

    mining::Row chosen_ = 0;
    bool chosen_is_inside_ = false;
    std::int64_t turn_ = 0;
    // Since the condition last changed: the shapes that it was right about outside and inside, and its misses.
    std::array<std::set<std::vector<std::int64_t>>, 2> predicted_;
    std::size_t misses_ = 0;
    // For passes and for failures, how often each value of each feature has been seen.
    std::array<std::vector<int>, 2> seen_;
};

}  // namespace sweep

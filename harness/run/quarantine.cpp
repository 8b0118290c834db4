#include "harness/run/quarantine.h"

#include <fmt/format.h>

#include <algorithm>

namespace sweep {
namespace {

constexpr std::size_t kFew = 4;
// Only the latest are kept, which bounds the time that regrouping takes.
constexpr std::size_t kMostLosses = 48;
constexpr std::size_t kMostKinds = 32;
constexpr std::size_t kMostSurvivors = 2048;

// These facts must be equal in vectors that are alike. Every other count or flag can bound them from either side.
constexpr auto kCategories =
    std::to_array<std::string_view>({"op", "dtype", "layout", "stimulus", "memory", "orientation", "padded", "uneven",
                                     "output_uneven", "output_differs"});

// The categories, and then the others with the likeliest causes first, since the first of two equal bounds is taken.
const std::vector<const Fact*>& trait_facts() {
    static const std::vector<const Fact*> facts = [] {
        std::vector<const Fact*> list;
        const auto add = [&](std::string_view name) {
            const Fact* fact = &*std::ranges::find(vector_facts(), name, &Fact::name);
            if (std::ranges::find(list, fact) == list.end()) {
                list.push_back(fact);
            }
        };
        std::ranges::for_each(kCategories, add);
        std::ranges::for_each(std::array{"rank", "width", "shard_width", "total_height", "shard_height", "cores_used"},
                              add);
        for (const Fact& fact : vector_facts()) {
            if (fact.type == FactType::kCount || fact.type == FactType::kFlag) {
                add(fact.name);
            }
        }
        return list;
    }();
    return facts;
}

std::vector<FactValue> traits_of(const Vector& vector) {
    const FactSource source{vector, vector.input_placement(), vector.output_placement()};
    std::vector<FactValue> traits;
    traits.reserve(trait_facts().size());
    for (const Fact* fact : trait_facts()) {
        traits.push_back(fact->value(source));
    }
    return traits;
}

std::string first_line(const std::string& text) {
    return text.substr(0, text.find('\n'));
}

template <typename Queue>
void keep_latest(Queue& queue, std::size_t most) {
    if (queue.size() > most) {
        queue.pop_front();
    }
}

}  // namespace

std::string loss_kind(const Result& result) {
    const bool lost = result.status == Status::kCrash || result.status == Status::kTimeout ||
                      result.not_run_cause == NotRunCause::kHarness;
    return lost ? mask_numbers(result.message) : "";
}

bool Quarantine::Bound::admits(const Traits& traits) const {
    if (side == Side::kEqual) {
        return traits[trait] == value;
    }
    return side == Side::kAtLeast ? traits[trait] >= value : traits[trait] <= value;
}

bool Quarantine::Group::admits(const Traits& traits) const {
    return std::ranges::all_of(bounds, [&](const Bound& bound) { return bound.admits(traits); });
}

void Quarantine::observe(const Vector& vector, const Result& result) {
    if (const std::string kind = loss_kind(result); !kind.empty()) {
        if (losses_.size() < kMostKinds || losses_.contains(kind)) {
            Losses& losses = losses_[kind];
            losses.vectors.push_back(traits_of(vector));
            keep_latest(losses.vectors, kMostLosses);
            losses.message = first_line(result.message);
            losses.cause = result.not_run_cause.value_or(NotRunCause::kHeldBack);
            regroup();
        }
    } else if (result.status == Status::kPass || result.status == Status::kFail) {
        survivors_.push_back({vector});
        keep_latest(survivors_, kMostSurvivors);
        if (holds(vector)) {
            regroup();
        }
    }
}

std::optional<Quarantine::Group> Quarantine::enclose(const std::vector<const Traits*>& members) const {
    Group group;
    std::vector<Bound> limits;
    for (std::size_t trait = 0; trait < trait_facts().size(); ++trait) {
        const auto [least, most] = std::ranges::minmax(members, {}, [&](const Traits* one) { return (*one)[trait]; });
        if (trait < kCategories.size() && (*least)[trait] == (*most)[trait]) {
            group.bounds.push_back({trait, Bound::Side::kEqual, (*least)[trait]});
        } else if (trait >= kCategories.size() && std::holds_alternative<std::int64_t>((*least)[trait])) {
            limits.push_back({trait, Bound::Side::kAtLeast, (*least)[trait]});
            limits.push_back({trait, Bound::Side::kAtMost, (*most)[trait]});
        }
    }
    std::vector<const Traits*> inside;
    for (const Survivor& survivor : survivors_) {
        if (group.admits(survivor.traits)) {
            inside.push_back(&survivor.traits);
        }
    }
    // Add the limit that shuts out most survivors, for as long as one shuts out any.
    while (!inside.empty()) {
        const auto shut_out = [&](const Bound& limit) {
            return std::ranges::count_if(inside, [&](const Traits* traits) { return !limit.admits(*traits); });
        };
        const Bound& best = *std::ranges::max_element(limits, {}, shut_out);
        if (std::erase_if(inside, [&](const Traits* traits) { return !best.admits(*traits); }) == 0) {
            break;
        }
        group.bounds.push_back(best);
    }
    return inside.size() * kFew <= members.size() ? std::optional(group) : std::nullopt;
}

void Quarantine::regroup() {
    ++version_;
    groups_.clear();
    for (const auto& [kind, losses] : losses_) {
        if (losses.vectors.size() < kFew) {
            continue;
        }
        for (Survivor& survivor : survivors_) {
            if (survivor.traits.empty()) {
                survivor.traits = traits_of(survivor.vector);
            }
        }
        // One message can have several causes, so a loss joins the first cluster that it does not spoil.
        std::vector<std::vector<const Traits*>> clusters;
        for (const Traits& loss : losses.vectors) {
            const auto home = std::ranges::find_if(clusters, [&](std::vector<const Traits*> members) {
                members.push_back(&loss);
                return enclose(members).has_value();
            });
            (home == clusters.end() ? clusters.emplace_back() : *home).push_back(&loss);
        }
        for (const auto& members : clusters) {
            if (std::optional<Group> group = members.size() >= kFew ? enclose(members) : std::nullopt) {
                group->reason =
                    fmt::format("held back, being like {} vectors on which {}", members.size(), losses.message);
                group->cause = losses.cause;
                groups_.push_back(std::move(*group));
            }
        }
    }
}

std::optional<Result> Quarantine::holds(const Vector& vector) const {
    if (groups_.empty()) {
        return std::nullopt;
    }
    const Traits traits = traits_of(vector);
    const auto group = std::ranges::find_if(groups_, [&](const Group& one) { return one.admits(traits); });
    return group == groups_.end() ? std::nullopt
                                  : std::optional(Result{.message = group->reason, .not_run_cause = group->cause});
}

}  // namespace sweep

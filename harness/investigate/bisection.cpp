#include "harness/investigate/bisection.h"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <vector>

#include "results/compare/accuracy_change.h"

namespace sweep {
namespace {

std::string change_between(const Result& before, const Result& after, bool by_verdict_alone) {
    if (is_failure(before.status) != is_failure(after.status)) {
        return fmt::format("{} became {}", name_of(before.status), name_of(after.status));
    }
    if (by_verdict_alone) {
        return {};
    }
    const auto [loss, gain] = compare_accuracy(before, after);
    if (!loss.words.empty()) {
        return "less accurate: " + loss.words;
    }
    return gain.words.empty() ? "" : "more accurate: " + gain.words;
}

}  // namespace

std::optional<FirstChange> find_first_change(std::size_t count, const std::function<Result(std::size_t)>& result_of) {
    std::vector<std::size_t> open(count);
    std::iota(open.begin(), open.end(), 0);
    std::map<std::size_t, Result> results;
    // Drops the one at this place of `open` if it gives no verdict.
    const auto judges = [&](std::size_t place) {
        if (!results.contains(open[place])) {
            results[open[place]] = result_of(open[place]);
        }
        const bool judged = has_verdict(results[open[place]].status);
        std::erase_if(open, [&, dropped = open[place]](std::size_t index) { return !judged && index == dropped; });
        return judged;
    };
    while (open.size() > 1 && !(judges(0) && judges(open.size() - 1))) {
    }
    if (open.size() < 2) {
        return std::nullopt;
    }
    const Result& oldest = results[open.front()];
    const bool by_verdict = is_failure(oldest.status) != is_failure(results[open.back()].status);
    const auto change_at = [&](std::size_t place) { return change_between(oldest, results[open[place]], by_verdict); };
    const bool ends_differ = !change_at(open.size() - 1).empty();
    while (open.size() > 2) {
        const auto place = static_cast<std::ptrdiff_t>(ends_differ ? (open.size() - 1) / 2 : 1);
        if (!judges(place)) {
            continue;
        }
        if (change_at(place).empty()) {
            open.erase(open.begin(), open.begin() + place);
        } else {
            open.resize(place + 1);
        }
    }
    const std::string words = change_at(1);
    return words.empty() ? std::nullopt : std::optional(FirstChange{open[0], open[1], words});
}

}  // namespace sweep

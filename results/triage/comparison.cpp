#include "results/triage/comparison.h"

#include <fmt/format.h>

namespace sweep::mining {

std::optional<double> number_in(const FactValue& value) {
    if (const auto* count = std::get_if<std::int64_t>(&value)) {
        return *count;
    }
    return std::holds_alternative<double>(value) ? std::optional(std::get<double>(value)) : std::nullopt;
}

bool passes(double left, Test test, double right) {
    if (test == Test::kMultipleOf) {
        return static_cast<std::int64_t>(left) % static_cast<std::int64_t>(right) == 0;
    }
    return (left < right && test != Test::kEqual) || (left == right && test != Test::kBelow);
}

Phrase phrase_of(const Phrase& left, Test test, bool negated, const Phrase& right) {
    // Each test, and then its negation.
    static const auto kOperators = std::to_array<Phrase>({{"< {}", "below "},
                                                          {">= {}", "at least "},
                                                          {"<= {}", "at most "},
                                                          {"> {}", "above "},
                                                          {"= {}", ""},
                                                          {"!= {}", "not "},
                                                          {"% {} = 0", "a multiple of "},
                                                          {"% {} != 0", "not a multiple of "},
                                                          {"IN ({})", ""},
                                                          {"NOT IN ({})", "not "}});
    const auto& [sql, words] = kOperators.at(2 * static_cast<int>(test) + (negated ? 1 : 0));
    const bool is_plural = left.words.starts_with("the scalars") || left.words.starts_with("the bytes");
    return {left.sql + " " + fmt::format(fmt::runtime(sql), right.sql),
            fmt::format("{} {} {}{}", left.words, is_plural ? "are" : "is", words, right.words)};
}

}  // namespace sweep::mining

#include "results/reports/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "results/reports/rates.h"

namespace sweep {

std::string printable(std::string_view text) {
    std::string line(text.substr(0, text.find('\n')));
    std::ranges::replace_if(
        line, [](unsigned char letter) { return letter < ' ' || letter == '\x7F'; }, ' ');
    return line;
}

std::string counted(std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string listed(std::vector<std::string> words, std::string_view last) {
    if (words.size() < 2) {
        return words.empty() ? "" : words[0];
    }
    const std::string end = std::move(words.back());
    words.pop_back();
    return fmt::format("{} {} {}", fmt::join(words, ", "), last, end);
}

std::string name_ops(const std::vector<std::string>& ops) {
    constexpr std::size_t kMostNamed = 5;
    if (ops.size() <= kMostNamed + 1) {
        return fmt::format("{}", fmt::join(ops, ", "));
    }
    return fmt::format("{} and {} more ops", fmt::join(std::span(ops).first(kMostNamed), ", "),
                       ops.size() - kMostNamed);
}

std::string describe_outcome(Status status, std::optional<Stage> stage) {
    return stage ? fmt::format("{} at {}", name_of(status), name_of(*stage)) : std::string(name_of(status));
}

}  // namespace sweep

#include <fmt/format.h>

#include <algorithm>

#include "results/reports/rates.h"
#include "results/triage/triage.h"

namespace sweep {
std::string name_ops(const std::vector<std::string>& ops) {
    constexpr std::size_t kMostNamed = 5;
    if (ops.size() <= kMostNamed + 1) {
        return fmt::format("{}", fmt::join(ops, ", "));
    }
    return fmt::format("{} and {} more ops", fmt::join(std::span(ops).first(kMostNamed), ", "),
                       ops.size() - kMostNamed);
}

std::string printable(std::string_view text) {
    std::string line(text.substr(0, text.find('\n')));
    std::ranges::replace_if(
        line, [](unsigned char letter) { return letter < ' ' || letter == '\x7F'; }, ' ');
    return line;
}

std::string describe_counts(const Finding& finding) {
    const std::string counts =
        fmt::format("{}{} of {} vectors fail", finding.confirmed ? "" : "a guess: ", with_commas(finding.failed),
                    with_commas(finding.matched));
    if (finding.words.empty()) {
        return counts + ", whatever their shape and memory";
    }
    return fmt::format("{} where {}; {} of {} elsewhere", counts, finding.words, with_commas(finding.failed_elsewhere),
                       with_commas(finding.elsewhere));
}

std::string describe_outcome(const FailureGroup& group) {
    return group.stage ? fmt::format("{} at {}", name_of(group.status), name_of(*group.stage))
                       : std::string(name_of(group.status));
}

}  // namespace sweep

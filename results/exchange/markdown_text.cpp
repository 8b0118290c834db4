#include "results/exchange/markdown_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "results/exchange/export.h"
#include "results/reports/wording.h"

namespace sweep {

std::string markdown_plain(std::string_view text) {
    constexpr std::size_t kLongestText = 400;
    const std::string line = valid_text(printable(text.substr(0, kLongestText)));
    const auto is_alphanumeric = [&](std::size_t at) {
        return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
    };
    std::string escaped;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        // Within a word, as in ROW_MAJOR, it is no markup.
        if (letter == '_' && at > 0 && is_alphanumeric(at - 1) && is_alphanumeric(at + 1)) {
            escaped += letter;
        } else if (std::string_view("<>&@").find(letter) != std::string_view::npos) {
            escaped += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : letter == '&' ? "&amp;" : "@&#8203;";
        } else {
            escaped.append(std::string_view("\\`*_[]|~#$!").find(letter) != std::string_view::npos ? 1 : 0, '\\');
            escaped += letter;
        }
    }
    return escaped;
}

std::string markdown_code(std::string_view text) {
    const std::string line = valid_text(printable(text));
    const std::string fence(std::ranges::count(line, '`') + 1, '`');
    return fmt::format("{0} {1} {0}", fence, line);
}

}  // namespace sweep

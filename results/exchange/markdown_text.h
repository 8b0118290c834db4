// Text from a device or a user, as Markdown.
#pragma once

#include <string>
#include <string_view>

namespace sweep {

// Its first line, which can start no markup, link or mention.
std::string markdown_plain(std::string_view text);

// Text to copy, so it stays as it is, between more backticks than it has.
std::string markdown_code(std::string_view text);

}  // namespace sweep

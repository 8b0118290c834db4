// Writing a file in the user's folders.
#pragma once

#include <filesystem>
#include <string_view>

namespace sweep {

// Through a draft whose name no file has, so that a full disk leaves the old file as it was. A link is followed, and
// the old file's permissions stay. Throws InputError.
void replace_file(const std::filesystem::path& path, std::string_view text);

// A hidden and random name in the folder. The caller must still make it exclusively.
std::filesystem::path draft_path(const std::filesystem::path& folder);

}  // namespace sweep

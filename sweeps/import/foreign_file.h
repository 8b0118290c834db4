// Files that users have beside their models, and that hold nothing that we read.
#pragma once

#include <filesystem>

namespace sweep {

// Throws InputError, which says what the file is, if its start shows it to be of such a kind. A pipe is not looked at.
void refuse_foreign_file(const std::filesystem::path& path);

}  // namespace sweep

// Writing the files of `sweep repro` without losing one that the user has made or edited.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sweep {

struct ReproFile {
    std::string name;
    std::string content;
};

// The first file is the test, which gets a last line with a checksum of each file. A file is replaced only if that line
// of the old test, or of one of `other_tests`, shows it unchanged. Otherwise throws InputError, with nothing written.
// Returns the paths.
std::vector<std::filesystem::path> write_repro_files(const std::filesystem::path& folder, std::vector<ReproFile> files,
                                                     std::vector<std::string> other_tests);

}  // namespace sweep

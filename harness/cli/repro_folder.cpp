#include "harness/cli/repro_folder.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "results/exchange/output_file.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr std::string_view kChecksumLine = "# sweep-checksums:";

// A file as it is found, with a test's last line taken apart.
struct FoundFile {
    std::string content;
    // By the file's name.
    std::map<std::string, std::string> checksums;
};

FoundFile read_found_file(const std::filesystem::path& path) {
    FoundFile found;
    if (std::error_code unseen; !std::filesystem::is_regular_file(path, unseen)) {
        return found;
    }
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    found.content = std::move(bytes).str();
    const std::size_t line = found.content.rfind(kChecksumLine);
    if (path.extension() == ".py" && line != std::string::npos &&
        found.content.find('\n', line) == found.content.size() - 1) {
        std::istringstream words(found.content.substr(line + kChecksumLine.size()));
        for (std::string name, checksum; words >> name >> checksum;) {
            found.checksums[name] = checksum;
        }
        found.content.resize(line);
    }
    return found;
}

std::string checksum_of(const std::string& content) {
    return id_text(vector_id(content));
}

}  // namespace

std::vector<std::filesystem::path> write_repro_files(const std::filesystem::path& folder, std::vector<ReproFile> files,
                                                     std::vector<std::string> other_tests) {
    ReproFile& test = files.front();
    // A ticket from an earlier call stays in the list.
    std::map<std::string, std::string> checksums = read_found_file(folder / test.name).checksums;
    other_tests.push_back(test.name);
    std::set<std::string> written_before;
    for (const std::string& name : other_tests) {
        for (const auto& [file, checksum] : read_found_file(folder / name).checksums) {
            written_before.insert(checksum);
        }
    }
    std::vector<std::filesystem::path> paths;
    std::error_code seen_below;
    for (const ReproFile& file : files) {
        const std::filesystem::path& path = paths.emplace_back((folder / file.name).lexically_normal());
        checksums[file.name] = checksum_of(file.content);
        if (!exists(std::filesystem::symlink_status(path, seen_below))) {
            continue;
        }
        if (const std::string found = read_found_file(path).content;
            found != file.content && !written_before.contains(checksum_of(found))) {
            throw InputError(fmt::format(
                "{} is not as `sweep repro` left it, and would be overwritten; move it, or choose another --out",
                quote(path.string())));
        }
    }
    test.content += kChecksumLine;
    for (const auto& [name, checksum] : checksums) {
        test.content += fmt::format(" {} {}", name, checksum);
    }
    test.content += '\n';
    std::filesystem::create_directories(folder, seen_below);
    for (std::size_t index = 0; index < files.size(); ++index) {
        replace_file(paths[index], files[index].content);
    }
    return paths;
}

}  // namespace sweep

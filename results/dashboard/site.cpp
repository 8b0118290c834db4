#include "results/dashboard/site.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "shard_spec/error.h"

namespace sweep {

// The files of assets/, embedded by the build.
const std::map<std::string_view, std::string_view>& dashboard_files();

namespace {

namespace fs = std::filesystem;

constexpr std::string_view kIndex = "index.html";
constexpr std::string_view kFiles = "sweep-files";

void write_file(const fs::path& path, std::string_view text) {
    std::ofstream file(path, std::ios::binary);
    file << text;
    file.close();
    if (!file) {
        throw MachineError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
    }
}

bool is_our_page(const fs::path& path) {
    std::string start(1024, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return start.find(R"(<meta name="generator" content="sweep dashboard">)") != std::string::npos;
}

// In JSON a '<' stands only inside a string. Escaped, users' text is no markup even to a tool that inlines the file.
std::string escape_markup(std::string_view json) {
    std::string escaped;
    escaped.reserve(json.size());
    for (const char letter : json) {
        if (letter == '<') {
            escaped += "\\u003c";
        } else {
            escaped += letter;
        }
    }
    return escaped;
}

}  // namespace

std::string cut(std::string_view text, std::size_t most_bytes) {
    if (text.size() <= most_bytes) {
        return std::string(text);
    }
    while (most_bytes > 0 && (text[most_bytes] & 0xC0) == 0x80) {
        --most_bytes;
    }
    return std::string(text.substr(0, most_bytes)) + "…";
}

Site::Site(const fs::path& folder, std::string_view stamp)
    : folder_(folder),
      draft_(folder / fmt::format(".{}-{}", kFiles, getpid())),
      stamp_(escape_markup(dump_json(stamp))) {
    if (folder.empty()) {
        throw InputError("the dashboard's folder has an empty name");
    }
    std::error_code error;
    if (fs::exists(folder / kIndex, error) && !is_our_page(folder / kIndex)) {
        throw InputError(fmt::format("{} is not a dashboard's page, and would be overwritten; choose another folder",
                                     (folder / kIndex).string()));
    }
    fs::create_directories(draft_, error);
    if (error) {
        throw InputError(fmt::format("cannot write into the folder {}: {}", folder.string(), error.message()));
    }
}

Site::~Site() {
    std::error_code ignored;
    fs::remove_all(draft_, ignored);
}

void Site::add_data(const std::string& name, const Json& data) {
    write_file(draft_ / (name + ".data.js"),
               fmt::format("sweepData(\"{}\", {}, {});\n", name, stamp_, escape_markup(dump_json(data))));
}

fs::path Site::publish() {
    for (const auto& [name, text] : dashboard_files()) {
        write_file(draft_ / name, text);
    }
    fs::remove_all(folder_ / kFiles);
    fs::rename(draft_, folder_ / kFiles);
    fs::rename(folder_ / kFiles / kIndex, folder_ / kIndex);
    return folder_ / kIndex;
}

}  // namespace sweep

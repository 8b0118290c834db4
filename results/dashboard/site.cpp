#include "results/dashboard/site.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "results/exchange/output_file.h"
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

constexpr std::string_view kDataEnding = ".data.js";

// Empty for anything but a regular file.
std::string start_of(const fs::path& path) {
    std::string start;
    if (std::error_code unseen; fs::is_regular_file(fs::symlink_status(path, unseen))) {
        start.resize(1024);
        std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    }
    return start;
}

bool is_our_page(const fs::path& path) {
    return start_of(path).find(R"(<meta name="generator" content="sweep dashboard">)") != std::string::npos;
}

// It starts with its own name, which a user's copy does not.
bool is_our_data(const fs::path& path) {
    const std::string name = path.filename();
    return name.ends_with(kDataEnding) && start_of(path).starts_with(fmt::format(
                                              "sweepData(\"{}\", ", name.substr(0, name.size() - kDataEnding.size())));
}

void refuse_if_taken(const fs::path& path, bool is_ours) {
    if (std::error_code unseen; !is_ours && fs::exists(fs::symlink_status(path, unseen))) {
        throw InputError(fmt::format(
            "{} is not a dashboard's page or file, and would be overwritten; choose another folder", path.string()));
    }
}

std::set<fs::path> names_in(const fs::path& folder) {
    std::set<fs::path> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        names.insert(entry.path().filename());
    }
    return names;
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
    : folder_(folder), draft_(draft_path(folder)), stamp_(escape_markup(dump_json(stamp))) {
    if (folder.empty()) {
        throw InputError("the dashboard's folder has an empty name");
    }
    std::error_code error;
    refuse_if_taken(folder / kIndex, is_our_page(folder / kIndex));
    refuse_if_taken(folder / kFiles, fs::is_directory(folder / kFiles, error));
    if (!fs::create_directories(draft_, error)) {
        throw InputError(fmt::format("cannot write into the folder {}: {}", folder.string(), error.message()));
    }
}

Site::~Site() {
    std::error_code ignored;
    fs::remove_all(draft_, ignored);
}

void Site::add_data(const std::string& name, const Json& data) {
    write_file(draft_ / (name + std::string(kDataEnding)),
               fmt::format("sweepData(\"{}\", {}, {});\n", name, stamp_, escape_markup(dump_json(data))));
}

fs::path Site::publish() {
    for (const auto& [name, text] : dashboard_files()) {
        write_file(draft_ / name, text);
    }
    const fs::path files = folder_ / kFiles;
    std::set<fs::path> names = names_in(draft_);
    names.erase(kIndex);
    // Scripts and styles carry no mark. They are ours where a site has been written.
    const bool had_site = is_our_page(folder_ / kIndex) || is_our_data(files / "overview.data.js");
    for (const fs::path& name : names) {
        const bool is_asset = dashboard_files().contains(name.native());
        refuse_if_taken(files / name,
                        is_asset ? had_site && !start_of(files / name).empty() : is_our_data(files / name));
    }
    fs::create_directory(files);
    // The page goes first, so that a site that was interrupted here is known to be ours.
    fs::rename(draft_ / kIndex, folder_ / kIndex);
    for (const fs::path& name : names) {
        fs::rename(draft_ / name, files / name);
    }
    for (const fs::path& name : names_in(files)) {
        if (!names.contains(name) && is_our_data(files / name)) {
            fs::remove(files / name);
        }
    }
    return folder_ / kIndex;
}

}  // namespace sweep

// The dashboard's files: index.html, and its scripts, styles and data in a folder beside it.
#pragma once

#include <filesystem>
#include <string>

#include "sweeps/json/json_input.h"

namespace sweep {

// Users' text, shortened for a page; never in the middle of a UTF-8 character.
std::string cut(std::string_view text, std::size_t most_bytes);

// Until publish(), an earlier site in the folder stays as it was. Other files there are never touched.
class Site {
public:
    // Every data file carries the stamp, so that an open page notices when the site is replaced under it.
    Site(const std::filesystem::path& folder, std::string_view stamp);
    Site(const Site&) = delete;
    Site& operator=(const Site&) = delete;
    ~Site();

    // What the pages get from load(name).
    void add_data(const std::string& name, const Json& data);
    // Returns the path of index.html. Throws InputError, with nothing replaced, if a user's file is in the way.
    std::filesystem::path publish();

private:
    std::filesystem::path folder_;
    std::filesystem::path draft_;
    std::string stamp_;
};

}  // namespace sweep

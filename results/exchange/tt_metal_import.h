// The results that tt-metal's sweep framework exports, in their older and newer forms.
#pragma once

#include <set>
#include <unordered_map>

#include "results/store/runs.h"
#include "sweeps/import/tt_metal_parameters.h"

namespace sweep {

// Whether the file starts as a list of tests, or as a run with one, does.
bool is_tt_metal_results(const std::filesystem::path& path);

// "0.9987", "PCC: 0.9987" or "(True, '0.9987')". Empty for any other text.
std::optional<double> pcc_in_message(std::string_view message);

// Everything here throws InputError.
class TtMetalImport {
public:
    // An older result has only the hash of its vector. Without this, ../vectors_export/<module>.json is tried.
    void add_vectors(const std::filesystem::path& path);

    // Calls `take` with each test as a line of our own. Fills in the run's host, commit and start if they are empty.
    void read(const std::filesystem::path& path, BadRecords bad, const std::function<void(const Json&)>& take,
              Run& run);

    std::vector<std::string> remarks() const { return notes_.remarks(); }

private:
    Json line_of(const Json& test, const std::filesystem::path& path);
    Json parameters_of(const Json& test, const std::string& module, const std::filesystem::path& path);

    ImportNotes notes_;
    // As JSON text, by hash.
    std::unordered_map<std::string, std::string> vectors_;
    std::set<std::filesystem::path> tried_;
};

}  // namespace sweep

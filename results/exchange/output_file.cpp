#include "results/exchange/output_file.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "shard_spec/error.h"
#include "shard_spec/names.h"

namespace sweep {

std::filesystem::path draft_path(const std::filesystem::path& folder) {
    std::random_device random;
    return folder / fmt::format(".sweep-draft-{:08x}{:08x}", random(), random());
}

void replace_file(const std::filesystem::path& path, std::string_view text) {
    const auto failure = [&](const std::error_code& cause) {
        return InputError(fmt::format("cannot write {}: {}", quote(path.string()), cause.message()));
    };
    std::error_code error;
    std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
    // That leaves a link to a file that does not exist yet as it is.
    for (std::error_code absent; !error && is_symlink(target, absent);) {
        target = std::filesystem::weakly_canonical(target.parent_path() / read_symlink(target), error);
    }
    const std::filesystem::path draft = draft_path(target.parent_path());
    std::FILE* file = error ? nullptr : std::fopen(draft.c_str(), "wbx");
    if (file == nullptr) {
        throw failure(error ? error : std::error_code(errno, std::generic_category()));
    }
    const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
    std::error_code ignored;
    if (std::fclose(file) != 0 || !written) {
        error.assign(errno, std::generic_category());
    } else {
        if (const auto old = std::filesystem::status(target, ignored); exists(old)) {
            std::filesystem::permissions(draft, old.permissions(), ignored);
        }
        std::filesystem::rename(draft, target, error);
    }
    if (error) {
        std::filesystem::remove(draft, ignored);
        throw failure(error);
    }
}

}  // namespace sweep

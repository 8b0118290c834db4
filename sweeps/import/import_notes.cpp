#include "sweeps/import/import_notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "shard_spec/names.h"

namespace sweep {
namespace {

std::string some_of(const std::set<std::string>& names) {
    constexpr std::ptrdiff_t kMost = 5;
    const std::ptrdiff_t shown = std::min(std::ssize(names), kMost);
    return fmt::format("{}{}", fmt::join(names.begin(), std::next(names.begin(), shown), ", "),
                       shown < std::ssize(names) ? fmt::format(" and {} more", std::ssize(names) - shown) : "");
}

}  // namespace

void ImportNotes::try_record(const std::filesystem::path& file, std::size_t line, BadRecords bad,
                             const std::function<void()>& read) {
    const auto count = [&](const std::string& reason, std::string_view detail) {
        if (LeftOut& left_out = by_reason_[reason]; left_out.count++ == 0) {
            left_out.first = fmt::format("{}:{}{}{}", file.string(), line, detail.empty() ? "" : ": ", detail);
        }
    };
    try {
        read();
    } catch (const UnsupportedRecord& error) {
        count(error.what(), error.detail);
    } catch (const InputError& error) {
        if (bad == BadRecords::kRefuse) {
            throw;
        }
        count("a value that cannot be read", error.what());
    }
}

void ImportNotes::add_record_without_op(std::string_view module) {
    modules_without_op_.insert(quote(module));
    ++records_without_op_;
}

void ImportNotes::add_other_file(const std::filesystem::path& file) {
    other_files_.insert(file.string());
}

void ImportNotes::add_ignored_parameter(std::string_view name) {
    ignored_parameters_.insert(quote(name));
}

void ImportNotes::add_default_scalar(std::string_view op, std::string_view scalar) {
    default_scalars_.insert(fmt::format("{}'s {}", op, scalar));
}

std::vector<std::string> ImportNotes::remarks() const {
    std::vector<std::string> remarks;
    if (records_without_op_ > 0) {
        remarks.push_back(fmt::format("left out {} of tt-metal's records, of modules with no op here: {}",
                                      records_without_op_, some_of(modules_without_op_)));
    }
    for (const auto& [reason, left_out] : by_reason_) {
        remarks.push_back(fmt::format("left out {} of tt-metal's records, with {} ({} {})", left_out.count, reason,
                                      left_out.count == 1 ? "at" : "the first at", left_out.first));
    }
    const auto list = [&](const char* heading, const std::set<std::string>& names) {
        if (!names.empty()) {
            remarks.push_back(heading + some_of(names));
        }
    };
    list("left out files that hold no vectors of tt-metal's: ", other_files_);
    list("ignored parameters of tt-metal's that are no argument of the op: ", ignored_parameters_);
    list("used the default for scalars that tt-metal's records do not hold: ", default_scalars_);
    return remarks;
}

}  // namespace sweep

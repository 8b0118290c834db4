// A run in the formats that other tools read.
#pragma once

#include <cstdio>
#include <string>

#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

enum class ExportFormat : std::uint8_t { kJsonl, kCsv, kJunit, kMarkdown, kTtMetal };
template <>
inline constexpr auto kNames<ExportFormat> = std::to_array<std::string_view>({"jsonl", "csv", "junit", "markdown",
                                                                              "tt-metal"});

struct Export {
    Database& database;
    Run run;
    // Our own SQL over `facts`, or a checked Condition's.
    std::string where = "1";
    std::FILE* out = stdout;

    void write(ExportFormat format) const;

    // For the writers of each format.
    void for_each(const std::function<void(const StoredResult&)>& take) const;
    // Throws MachineError if it cannot be written.
    void print(std::string_view text) const;
};

void write_junit(const Export& job);
void write_markdown(const Export& job);
void write_tt_metal(const Export& job);

// Bytes that are not UTF-8, and the characters that XML forbids, become U+FFFD.
std::string valid_text(std::string_view text);

}  // namespace sweep

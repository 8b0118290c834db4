#include "harness/record/journal.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "shard_spec/error.h"

namespace sweep {
namespace {

void read_journal_line(const Json& line, std::map<std::int64_t, JournalCall>& calls, JournalSummary& summary) {
    if (const Json* problem = optional_key(line, "problem")) {
        summary.problems.insert(as_text(*problem, "problem"));
        return;
    }
    const auto field = [&](const char* key) -> const Json& { return required_key(line, "a line", key); };
    constexpr std::int64_t kMost = std::int64_t{1} << 40;
    const std::int64_t number = as_integer(field("call"), "call", 0, kMost);
    if (line.contains("function")) {
        calls[number] = {.call = {as_text(field("function"), "function"), field("arguments")},
                         .file = as_text(field("file"), "file"),
                         .line = as_integer(field("line"), "line", 0, kMost)};
    } else if (const auto known = calls.find(number); known != calls.end() && line.contains("operand")) {
        SeenValues seen{.non_finite = as_flag(field("non_finite"), "non_finite")};
        if (const Json* range = optional_key(line, "range")) {
            seen.range = {as_number(range->at(0), "range"), as_number(range->at(1), "range")};
        }
        known->second.seen[as_text(field("operand"), "operand")].add(seen);
    } else if (known != calls.end()) {
        known->second.call.result = line.value("result", Json());
    }
}

void read_journal(std::filesystem::path path, const std::function<void(const JournalCall&)>& take,
                  JournalSummary& summary) {
    std::map<std::int64_t, JournalCall> calls;
    std::ifstream lines(path);
    // A last line with no end is still being written, or never will be.
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
        try {
            read_journal_line(parse_json(line), calls, summary);
        } catch (const InputError& error) {
            summary.problems.insert(std::string("a call could not be read back from the recorder: ") + error.what());
        }
    }
    std::ifstream counts(path.replace_extension(".counts"), std::ios::binary);
    for (auto& [number, call] : calls) {
        std::array<std::int64_t, 2> counters{};
        counts.seekg(number * static_cast<std::int64_t>(sizeof counters));
        counts.read(reinterpret_cast<char*>(counters.data()), sizeof counters);
        call.count = std::max<std::int64_t>(counters[0], 1);
        call.reads = counters[1];
        take(call);
    }
}

}  // namespace

void SeenValues::add(const SeenValues& other) {
    non_finite = non_finite || other.non_finite;
    if (other.range) {
        const Interval own = range.value_or(*other.range);
        range = {std::min(own.low, other.range->low), std::max(own.high, other.range->high)};
    }
}

JournalSummary read_journals(const std::filesystem::path& folder, const std::function<void(const JournalCall&)>& take) {
    std::vector<std::filesystem::path> paths;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() == ".calls") {
            paths.push_back(entry.path());
        }
    }
    std::ranges::sort(paths);
    JournalSummary summary{.processes = std::ssize(paths)};
    for (const std::filesystem::path& path : paths) {
        read_journal(path, take, summary);
    }
    return summary;
}

}  // namespace sweep

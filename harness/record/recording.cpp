#include "harness/record/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/reports/wording.h"
#include "shard_spec/error.h"
#include "sweeps/import/call_sites.h"
#include "sweeps/import/import_notes.h"

namespace sweep {
namespace {

// A stimulus's range ends here. An attention mask may hold the dtype's lowest number, which lies beyond.
constexpr double kLargestRecorded = 1e38;

std::string file_from_here(const std::filesystem::path& file) {
    std::error_code gone;
    const std::filesystem::path relative = file.lexically_relative(std::filesystem::current_path(gone));
    return relative.empty() || *relative.begin() == ".." ? file.string() : relative.string();
}

Stimulus recorded_stimulus(const SeenValues& seen) {
    const auto bounded = [](double value) { return std::clamp(value, -kLargestRecorded, kLargestRecorded) + 0.0; };
    Stimulus stimulus{.kind = Stimulus::Kind::kRecorded};
    if (seen.range) {
        stimulus.range = {bounded(seen.range->low), bounded(seen.range->high)};
    }
    return stimulus;
}

}  // namespace

void Recording::Tally::add(const JournalCall& call) {
    sites.emplace(file_from_here(call.file), call.line);
    count += call.count;
}

std::vector<std::string> Recording::Tally::site_names() const {
    std::vector<std::string> names;
    names.reserve(sites.size());
    for (const auto& [file, line] : sites) {
        names.push_back(fmt::format("{}:{}", file, line));
    }
    return names;
}

Recording::Recording(const std::filesystem::path& folder) {
    summary_ = read_journals(folder, [this](const JournalCall& call) { add(call); });
}

void Recording::add(const JournalCall& call) {
    for (const CallPart& part : parts_of_call(call.call)) {
        try {
            add(call, part);
        } catch (const UnsupportedRecord& error) {
            const std::string detail = error.detail.empty() ? "" : ": " + error.detail;
            left_out_[{call.call.function, error.what() + detail}].add(call);
        } catch (const InputError& error) {
            left_out_[{call.call.function, fmt::format("a value that no vector can hold: {}", error.what())}].add(call);
        }
    }
}

void Recording::add(const JournalCall& call, const CallPart& part) {
    ImportNotes unused;
    Vector vector = part.vector(unused);
    const auto [place, is_new] = places_.emplace(vector_id(vector), calls_.size());
    if (is_new) {
        calls_.emplace_back().vector = std::move(vector);
    }
    Entry& entry = calls_[place->second];
    entry.add(call);
    if (const auto seen = call.seen.find(part.operand); seen != call.seen.end()) {
        entry.seen.add(seen->second);
        entry.reads += call.reads;
    }
}

std::int64_t Recording::all_calls() const {
    std::int64_t count = 0;
    for (const Entry& entry : calls_) {
        count += entry.count;
    }
    return count;
}

std::string Recording::text() const {
    std::string text;
    for (const Entry& entry : calls_) {
        Vector vector = entry.vector;
        vector.stimulus = recorded_stimulus(entry.seen);
        text += fmt::format(R"({{"vector":{},"call_sites":{},"count":{},"reads":{}{}}})", canonical_json(vector),
                            dump_json(entry.site_names()), entry.count, entry.reads,
                            entry.seen.non_finite ? R"(,"non_finite":true)" : "");
        text += '\n';
    }
    return text;
}

std::vector<std::string> Recording::remarks() const {
    std::vector<std::string> remarks;
    remarks.reserve(left_out_.size());
    for (const auto& [kind, tally] : left_out_) {
        remarks.push_back(fmt::format("left out {} of {} at {}, with {}", counted(tally.count, "call"), kind.first,
                                      name_call_sites(tally.site_names()), kind.second));
    }
    const auto remark_on = [&](bool (*holds)(const Entry&), std::string_view words) {
        Tally all;
        for (const Entry& entry : calls_) {
            if (holds(entry)) {
                all.sites.insert(entry.sites.begin(), entry.sites.end());
            }
        }
        if (!all.sites.empty()) {
            remarks.push_back(fmt::format("at {}, {}", name_call_sites(all.site_names()), words));
        }
    };
    remark_on([](const Entry& entry) { return !entry.seen.range; },
              "the range of the inputs is not known, so the op's usual inputs stand in for them");
    remark_on([](const Entry& entry) { return entry.seen.non_finite; },
              "the inputs held NaN or an infinity, which a recorded range leaves out");
    remarks.insert(remarks.end(), summary_.problems.begin(), summary_.problems.end());
    return remarks;
}

bool is_recording(const std::filesystem::path& path) {
    try {
        read_json_lines(path, [](const Json& line) {
            expect_keys(line, "a call", {"vector", "call_sites", "count", "reads", "non_finite"});
            required_key(line, "a call", "reads");
        });
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace sweep

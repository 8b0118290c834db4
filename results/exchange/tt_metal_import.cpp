#include "results/exchange/tt_metal_import.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "results/store/result.h"
#include "shard_spec/error.h"
#include "sweeps/import/tt_metal_vectors.h"
#include "sweeps/json/json_records.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// kFail stands for any failure: the message tells a wrong output from a refusal.
constexpr auto kStatuses = std::to_array<std::pair<std::string_view, Status>>({
    {"pass", Status::kPass},
    {"success", Status::kPass},
    {"xpass", Status::kPass},
    {"fail_assert_exception", Status::kFail},
    {"xfail", Status::kFail},
    {"error", Status::kError},
    {"fail_l1_out_of_mem", Status::kOutOfMemory},
    {"fail_crash_hang", Status::kCrash},
    {"fail_watcher", Status::kCrash},
    {"fail_unsupported_device_perf", Status::kNotRun},
    {"not_run", Status::kNotRun},
    {"skipped", Status::kNotRun},
});

std::string spelt_out(const Json& value) {
    return is_non_finite(value) ? fmt::format("{}", value.get<double>()) : dump_json(value);
}

// JSON text would turn them into null, which stands for None.
// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth.
void spell_out_non_finite(Json& value) {
    if (is_non_finite(value)) {
        value = spelt_out(value);
    } else if (value.is_structured()) {
        std::ranges::for_each(value, spell_out_non_finite);
    }
}

// The first of the keys that has a value. The older files hold str() of everything, and so "None" for nothing.
std::string text_of(const Json& test, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
        if (const Json* value = optional_key(test, key); value != nullptr && *value != "None" && *value != "") {
            return value->is_string() ? value->get<std::string>() : spelt_out(*value);
        }
    }
    return {};
}

// The finite number that the text starts with; `rest` gets what follows it.
std::optional<double> leading_number(std::string_view text, std::string_view& rest) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    rest = text.substr(end - text.data());
    return error == std::errc{} && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// Empty unless the first line is a number and nothing else.
std::optional<double> lone_number(std::string_view text) {
    const std::optional<double> number = leading_number(text.substr(0, text.find('\n')), text);
    return text.find_first_not_of(" \r") == std::string_view::npos ? number : std::nullopt;
}

std::pair<std::string_view, Status> status_of(const Json& test) {
    const std::string_view text = as_text(required_key(test, "a test", "status"), "status");
    std::vector<std::string_view> names;
    names.reserve(kStatuses.size());
    for (const auto& [name, status] : kStatuses) {
        names.push_back(name);
    }
    return kStatuses.at(index_of_name("tt-metal status", text.substr(text.rfind('.') + 1), names));
}

void add_outcome(const Json& test, Json& line) {
    constexpr std::string_view kInvalid = "INVALID VECTOR: ";
    auto [name, status] = status_of(test);
    const std::string exception = text_of(test, {"exception", "error_message"});
    const std::string message = text_of(test, {"message"});
    std::string text = exception.empty() ? message : exception;
    const std::optional<double> pcc = pcc_in_message(text) ? pcc_in_message(text) : pcc_in_message(message);
    if (pcc) {
        line["pcc"] = *pcc;
        line["pcc_pass"] = status == Status::kPass;
    }
    if (lone_number(text)) {
        text = status == Status::kPass ? "" : "PCC " + text;
    }
    const bool was_compared = pcc || text == "nan" || text.ends_with("PCC: nan") || text.starts_with("(False,") ||
                              text.starts_with("list(expected_pytorch_result.shape)");
    if (status == Status::kFail && !was_compared) {
        status = Status::kError;
    } else if (status == Status::kNotRun && text.starts_with(kInvalid)) {
        status = Status::kInvalid;
        text.erase(0, kInvalid.size());
        line["rule"] = "tt-metal-invalid";
        line["rule_kind"] = "policy";
    }
    if (name == "xfail" || name == "xpass") {
        line["expected"] = "marked xfail in tt-metal";
    }
    line["status"] = name_of(status);
    line["message"] = text;
}

// tt-metal takes this time in milliseconds, after a first call that it discards.
void add_time(const Json& test, Json& line) {
    constexpr double kLongestMs = 1e9;
    std::optional<double> ms = lone_number(text_of(test, {"e2e_perf"}));
    if (const Json* metrics = optional_key(test, "metrics")) {
        for (const Json& metric : as_array(*metrics, "metrics")) {
            const std::string name = text_of(metric, {"metric_name"});
            if (name == "e2e_perf_ms" || name == "e2e_perf_cached_ms") {
                ms = lone_number(text_of(metric, {"metric_value"}));
            }
        }
    }
    if (ms && *ms >= 0 && *ms < kLongestMs) {
        line["warm_op_us"] = std::llround(*ms * 1000);
    }
}

// [{"param_name": "input_spec.X", "param_value_numeric": 7}] becomes {"input_spec": {"X": 7}}.
Json nest_parameters(const Json& list) {
    Json nested = Json::object();
    for (const Json& parameter : as_array(list, "op_params_set")) {
        const std::string& name = as_text(required_key(parameter, "a parameter", "param_name"), "param_name");
        if (std::ranges::count(name, '.') >= kMaxJsonDepth) {
            throw InputError(
                fmt::format("{} is nested deeper than the limit of {} levels", quote(name), kMaxJsonDepth));
        }
        Json* place = &nested;
        for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
            if (!place->is_object() && !place->is_null()) {
                throw InputError(fmt::format("the parameter {} lies inside another's value", quote(name)));
            }
            end = name.find('.', start);
            place = &(*place)[name.substr(start, end - start)];
        }
        for (const char* key : {"param_value_numeric", "param_value_text", "param_value_json"}) {
            if (const Json* value = optional_key(parameter, key)) {
                *place = *value;
            }
        }
    }
    return nested;
}

void learn_run(const Json& record, Run& run) {
    const auto fill = [&](std::string& field, std::initializer_list<const char*> keys) {
        field = field.empty() ? text_of(record, keys) : field;
    };
    fill(run.host, {"host"});
    fill(run.git_commit, {"git_sha", "git_hash"});
    fill(run.started_at, {"test_start_ts", "start_time_ts", "timestamp"});
    // The older form: 2026-01-31_04-30-00.
    if (std::string& time = run.started_at; time.size() == 19 && time[10] == '_') {
        time[10] = 'T';
        time[13] = time[16] = ':';
    }
}

}  // namespace

bool is_tt_metal_results(const std::filesystem::path& path) {
    const std::string head = squeezed_head(path);
    return head.starts_with('[') || head.find("\"tests\":[") < head.find("\"vector\":");
}

std::optional<double> pcc_in_message(std::string_view message) {
    std::optional<double> number = lone_number(message);
    for (const std::string_view label : {"PCC", "pcc", "(True,", "(False,"}) {
        if (const std::size_t at = message.find(label); !number && at != std::string_view::npos) {
            std::string_view rest = message.substr(at + label.size());
            rest.remove_prefix(std::min(rest.find_first_not_of(" :='\""), rest.size()));
            number = leading_number(rest, rest);
        }
    }
    constexpr double kRoundedOne = 1.0001;
    return number && std::abs(*number) <= kRoundedOne ? std::optional(std::clamp(*number, -1.0, 1.0)) : std::nullopt;
}

void TtMetalImport::add_vectors(const std::filesystem::path& path) {
    for_each_tt_metal_vector(path, [&](Json parameters, std::string_view key, std::string_view module, auto /*line*/) {
        if (find_tt_metal_module(module).op != nullptr) {
            spell_out_non_finite(parameters);
            const std::string text = dump_json(parameters);
            vectors_[std::string(key)] = text;
            vectors_[text_of(parameters, {"input_hash"})] = text;
        }
    });
    vectors_.erase("");
}

Json TtMetalImport::parameters_of(const Json& test, const std::string& module, const std::filesystem::path& path) {
    if (const Json* list = optional_key(test, "op_params_set"); list != nullptr && !list->empty()) {
        return nest_parameters(*list);
    }
    if (const Json* original = optional_key(test, "original_vector_data");
        original != nullptr && original->is_object()) {
        return *original;
    }
    const std::string hash = text_of(test, {"input_hash", "vector_id"});
    const std::filesystem::path beside =
        path.parent_path() / "../vectors_export" / std::filesystem::path(module + ".json").filename();
    if (std::error_code missing;
        !vectors_.contains(hash) && tried_.insert(beside).second && std::filesystem::exists(beside, missing)) {
        add_vectors(beside);
    }
    for (const std::string& key : {hash, text_of(test, {"vector_id"})}) {
        if (const auto found = vectors_.find(key); found != vectors_.end()) {
            return parse_json(found->second);
        }
    }
    throw InputError(
        fmt::format("the test names its vector only by the hash {}; give the file that has it with "
                    "--vectors vectors_export/<module>.json",
                    quote(hash)));
}

// Null for a test of a module that has no op here.
Json TtMetalImport::line_of(const Json& test, const std::filesystem::path& path) {
    const std::string name = text_of(test, {"sweep_name", "full_test_name"});
    if (name.empty()) {
        throw InputError("a result needs the key 'vector', or tt-metal's 'sweep_name' or 'full_test_name'");
    }
    const TtMetalModule module = find_tt_metal_module(name);
    if (module.op == nullptr) {
        notes_.add_record_without_op(name);
        return nullptr;
    }
    const Vector vector = vector_from_tt_metal(parameters_of(test, name, path), module, notes_);
    Json line{{"vector", parse_json(canonical_json(vector))}, {"device", "tt-metal"}};
    add_outcome(test, line);
    add_time(test, line);
    return line;
}

void TtMetalImport::read(const std::filesystem::path& path, BadRecords bad,
                         const std::function<void(const Json&)>& take, Run& run) {
    const Json outline = read_json_records(path, [&](const Json& test, const RecordPlace& place) {
        learn_run(test, run);
        // Our own export keeps the whole result in `config`, and `jq --slurp` makes a list of our lines.
        const Json* config = optional_key(test, "config");
        const Json* own = config != nullptr ? optional_key(*config, "sweep") : nullptr;
        if (own != nullptr || test.contains("vector")) {
            take(own != nullptr ? *own : test);
            return;
        }
        Json line;
        notes_.try_record(path, place.line, bad, [&] { line = line_of(test, path); });
        if (!line.is_null()) {
            take(line);
        }
    });
    learn_run(outline, run);
    const Json* tests = optional_key(outline, "tests");
    expect_records(tests != nullptr ? *tests : outline, path, "the list of tests");
}

}  // namespace sweep

// The OpRun and OpTest records of tt-metal's infra/data_collection/pydantic_models.py.
#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "results/exchange/export.h"
#include "results/exchange/result_json.h"
#include "sweeps/import/tt_metal_parameters.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

std::string environment(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment.
    return value != nullptr && *value != '\0' ? value : otherwise;
}

Json pipeline_id() {
    const std::string text = environment("GITHUB_RUN_ID", "");
    std::int64_t id = 0;
    return std::from_chars(text.data(), text.data() + text.size(), id).ec == std::errc{} ? Json(id) : Json();
}

std::string or_unknown(const std::string& text) {
    return text.empty() ? "unknown" : text;
}

// A dashboard that filters by card must not count the model or a simulator as one.
std::string card_type(const Run& run) {
    const std::string& stand_in = run.device == "model" ? run.device : run.platform;
    const std::string target = or_unknown(target_name(run));
    return stand_in.empty() || stand_in == "card" ? target : fmt::format("{} of {}", stand_in, target);
}

const std::string& end_of(const Run& run) {
    return run.finished_at.empty() ? run.started_at : run.finished_at;
}

// Never xfail or xpass: versions of tt-metal that lack them would refuse the whole file.
std::string_view status_of(const Result& result) {
    if (!has_verdict(result.status)) {
        return "skipped";
    }
    switch (result.status) {
        case Status::kPass:
            return "pass";
        case Status::kOutOfMemory:
            return "fail_l1_out_of_mem";
        case Status::kCrash:
        case Status::kTimeout:
            return "fail_crash_hang";
        default:
            return "fail_assert_exception";
    }
}

// NOLINTNEXTLINE(misc-no-recursion): our own parameters, four levels deep.
void add_dotted(const std::string& name, const Json& value, Json& list) {
    if (value.is_object()) {
        for (auto item = value.begin(); item != value.end(); ++item) {
            add_dotted(name.empty() ? item.key() : name + "." + item.key(), item.value(), list);
        }
        return;
    }
    const Json number = value.is_boolean() ? Json(value.get<bool>() ? 1 : 0) : value;
    const Json text = value.is_null() ? Json("None") : value;
    list.push_back({{"param_name", name},
                    {"param_value_numeric", number.is_number() ? Json(number.get<double>()) : Json()},
                    {"param_value_text", text.is_string() ? text : Json()},
                    {"param_value_json", value.is_array() ? value : Json()}});
}

Json op_test(const Run& run, const StoredResult& stored) {
    const Result& result = stored.result;
    const Vector vector = parse_vector_text(stored.vector.json);
    const std::string module = tt_metal_module_name(vector);
    const auto suite = run.settings.find("suite");
    Json exception;
    if (result.status != Status::kPass) {
        exception = (result.status == Status::kInvalid ? "INVALID VECTOR: " : "") + result.message;
    }
    Json parameters = Json::array();
    add_dotted("", tt_metal_parameters(vector), parameters);
    Json metrics;
    if (result.warm_op_us) {
        metrics.push_back(
            {{"metric_name", "e2e_perf_ms"}, {"metric_value", static_cast<double>(*result.warm_op_us) / 1000}});
    }
    Json own = result_json(run, stored);
    for (auto field = own.begin(); field != own.end();) {
        field = field->is_null() ? own.erase(field) : std::next(field);
    }
    return {{"github_job_id", nullptr},
            {"full_test_name", module},
            {"test_start_ts", run.started_at},
            {"test_end_ts", end_of(run)},
            {"test_case_name", suite == run.settings.end() ? "nightly" : suite->second},
            {"filepath", module},
            {"success", status_of(result) == "pass"},
            {"skipped", !has_verdict(result.status)},
            {"error_message", exception},
            {"error_hash", is_failure(result.status) ? Json(id_text(vector_id(mask_numbers(result.message)))) : Json()},
            {"config", {{"sweep", own}}},
            {"frontend", "ttnn.op"},
            {"model_name", "n/a"},
            {"op_kind", "eltwise"},
            {"op_name", module.substr(module.rfind('.') + 1)},
            {"framework_op_name", "sweep"},
            {"inputs", nullptr},
            {"outputs", nullptr},
            {"op_params", nullptr},
            {"git_sha", or_unknown(run.git_commit)},
            {"status", status_of(result)},
            {"card_type", card_type(run)},
            {"backend", run.device},
            {"data_source", "ttnn op test"},
            {"input_hash", stored.vector.id},
            {"message", result.pcc ? Json(fmt::format("{}", *result.pcc)) : exception},
            {"exception", exception},
            {"metrics", metrics},
            {"op_params_set", parameters}};
}

}  // namespace

void write_tt_metal(const Export& job) {
    const Run& run = job.run;
    std::string head = dump_json({{"initiated_by", environment("GITHUB_ACTOR", "sweep")},
                                  {"host", or_unknown(run.host)},
                                  {"card_type", card_type(run)},
                                  {"run_type", "sweeps"},
                                  {"run_contents", "unary ops on " + describe_device(run)},
                                  {"git_author", "unknown"},
                                  {"git_branch_name", environment("GITHUB_REF_NAME", "unknown")},
                                  {"git_sha", or_unknown(run.git_commit)},
                                  {"github_pipeline_id", pipeline_id()},
                                  {"run_start_ts", run.started_at},
                                  {"run_end_ts", end_of(run)}});
    head.pop_back();  // The object stays open, and the tests are streamed into it.
    job.print(head + ",\"tests\":[");
    bool is_red = false;
    const char* separator = "\n";
    job.for_each([&](const StoredResult& stored) {
        is_red = is_red || stored.result.is_red();
        job.print(std::exchange(separator, ",\n") + dump_json(op_test(run, stored)));
    });
    const char* verdict = is_red ? "fail" : "passed";
    job.print(fmt::format("\n],\"status\":\"{}\"}}\n", run.state == RunState::kFinished ? verdict : "did_not_finish"));
}

}  // namespace sweep

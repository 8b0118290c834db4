#include "sweeps/import/tt_metal_vectors.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sweeps/import/model_calls.h"
#include "sweeps/import/traced_call.h"
#include "sweeps/import/tt_metal_parameters.h"
#include "sweeps/suites/within.h"

namespace sweep {
namespace {

class CallReader {
public:
    CallReader(const TtMetalSelection& selection, bool is_folder) : selection_(selection), is_folder_(is_folder) {}

    void read(const std::filesystem::path& file) {
        file_ = file;
        switch (tt_metal_file_kind(file)) {
            case TtMetalFile::kVectors:
                read_vectors();
                break;
            case TtMetalFile::kTrace:
                read_trace();
                break;
            case TtMetalFile::kTraceParams:
                read_trace_params();
                break;
            case TtMetalFile::kOpList:
                read_op_list();
                break;
            case TtMetalFile::kManifest:
                break;
            default:
                // It may be one of the others, cut short before anything that tells its kind.
                if (const Json outline = read_json_records(file, [](const Json&, const RecordPlace&) {});
                    !outline.empty()) {
                    notes_.add_other_file(file);
                }
        }
    }

    std::vector<std::string> remarks() const { return notes_.remarks(); }

private:
    void read_vectors() {
        for_each_tt_metal_vector(file_, [&](const Json& parameters, auto /*hash*/, auto name, std::size_t line) {
            if (const Json* status = optional_key(parameters, "status");
                status != nullptr && dump_json(*status).ends_with("ARCHIVED\"")) {
                return;
            }
            TtMetalModule module = find_tt_metal_module(name);
            if (module.op == nullptr && !is_folder_) {
                if (selection_.ops.size() != 1) {
                    throw InputError("the module " + quote(name) +
                                     " names no op that `sweep list` shows; choose one with --op");
                }
                module.op = selection_.ops[0];
            }
            offer(name, module, line, is_folder_, selection_.take, [&] { return parameters; });
        });
    }

    void read_trace() {
        for_each_traced_call(file_, [&](const Json& call, std::string_view function, std::size_t line) {
            // Its vectors have had their ids since before one could tell 2 from 2.0.
            PythonCall traced{.function = std::string(function), .is_verbatim = false};
            try {
                traced.arguments = arguments_of_traced_call(call);
            } catch (const InputError&) {
                // It is counted only if its op is wanted.
                offer(function, find_traced_function(function), line, true, selection_.take,
                      [&] { return arguments_of_traced_call(call); });
                return;
            }
            offer_parts(traced, line, true);
        });
    }

    void read_trace_params() {
        PythonCall call;
        read_json_file(file_, kMaxDocumentBytes, [&](const Json& json) { call = parse_trace_params(json); });
        within(file_.string(), [&] { offer_parts(call, 1, is_folder_); });
    }

    void offer_parts(const PythonCall& call, std::size_t line, bool has_many_ops) {
        for (const CallPart& part : parts_of_call(call)) {
            if (part.module.op == nullptr && part.obstacle.empty()) {
                notes_.add_record_without_op(call.function);
            } else if (is_chosen(part.module.op)) {
                hand_over(line, has_many_ops, selection_.take, [&] { return part.vector(notes_); });
            }
        }
    }

    bool is_chosen(const UnaryOp* op) const {
        return selection_.ops.empty() || std::ranges::count(selection_.ops, op) > 0;
    }

    void read_op_list() {
        const Json outline = read_json_records(file_, [&](const Json& call, const RecordPlace& place) {
            const Json* given = optional_key(call, "Name");
            const std::string name = given != nullptr
                                         ? as_text(*given, "Name")
                                         : std::filesystem::absolute(file_).parent_path().filename().string();
            offer(name, find_traced_function(name), place.line, is_folder_, selection_.take_shape,
                  [&] { return arguments_of_listed_call(call); });
        });
        expect_records(outline, file_, "the list of calls");
    }

    // `has_many_ops`: the user named a collection, and one bad record must not cost them the others.
    void offer(std::string_view name, const TtMetalModule& module, std::size_t line, bool has_many_ops,
               const VectorSink& take, const std::function<Json()>& parameters) {
        if (module.op == nullptr) {
            notes_.add_record_without_op(name);
        } else if (is_chosen(module.op)) {
            hand_over(line, has_many_ops, take, [&] { return vector_from_tt_metal(parameters(), module, notes_); });
        }
    }

    void hand_over(std::size_t line, bool has_many_ops, const VectorSink& take, const std::function<Vector()>& make) {
        std::optional<Vector> vector;
        notes_.try_record(file_, line, has_many_ops ? BadRecords::kLeaveOut : BadRecords::kRefuse,
                          [&] { vector = make(); });
        if (vector) {
            vector->seed = selection_.seed;
            take(std::move(*vector));
        }
    }

    const TtMetalSelection& selection_;
    bool is_folder_;
    std::filesystem::path file_;
    ImportNotes notes_;
};

}  // namespace

TtMetalFile tt_metal_file_kind(const std::filesystem::path& path) {
    if (std::error_code unreadable; std::filesystem::is_directory(path, unreadable)) {
        return TtMetalFile::kFolder;
    }
    if (path.filename() == "export_manifest.json" || path.filename() == "generation_manifest.json") {
        return TtMetalFile::kManifest;
    }
    const std::string head = squeezed_head(path);
    const auto has_key = [&](const char* key) {
        return head.find('"' + std::string(key) + "\":") != std::string::npos;
    };
    if (head.starts_with("[{") && has_key("Name") + has_key("InputSize") + has_key("Attributes") >= 2) {
        return TtMetalFile::kOpList;
    }
    if (head.starts_with('{') && has_key("operation_name") && (has_key("args") || has_key("operation_id"))) {
        return TtMetalFile::kTraceParams;
    }
    if (!head.starts_with('{') || has_key("vector") || has_key("tests")) {
        return TtMetalFile::kNone;
    }
    constexpr std::array kKeysOfVectors{"sweep_name", "input_spec", "input_specs", "input_shape", "input_a_shape"};
    // The metadata of a trace may be longer than the head.
    if (has_key("operations") || (head.starts_with("{\"metadata\":{") && has_key("models"))) {
        return TtMetalFile::kTrace;
    }
    return std::ranges::any_of(kKeysOfVectors, has_key) ? TtMetalFile::kVectors : TtMetalFile::kNone;
}

void for_each_tt_metal_vector(const std::filesystem::path& path, const TtMetalVectorSink& take) {
    for (const std::filesystem::path& file : json_files(path)) {
        if (const TtMetalFile kind = tt_metal_file_kind(file);
            kind == TtMetalFile::kManifest || (file != path && kind != TtMetalFile::kVectors)) {
            continue;
        }
        const Json suites = read_json_records(file, [&](const Json& parameters, const RecordPlace& place) {
            const Json* module = optional_key(parameters, "sweep_name");
            take(parameters, place.keys.back(),
                 module != nullptr ? as_text(*module, "sweep_name") : file.stem().string(), place.line);
        });
        if (!suites.is_object()) {
            throw InputError(file.string() + ": tt-metal's vectors are an object of suites, not a list or a value");
        }
        for (auto suite = suites.begin(); suite != suites.end(); ++suite) {
            expect_records(suite.value(), file, "the suite " + quote(suite.key()));
        }
    }
}

std::vector<std::string> read_tt_metal_vectors(const std::filesystem::path& path, const TtMetalSelection& selection) {
    CallReader reader(selection, tt_metal_file_kind(path) == TtMetalFile::kFolder);
    for (const std::filesystem::path& file : json_files(path, Subfolders::kSearch)) {
        reader.read(file);
    }
    return reader.remarks();
}

}  // namespace sweep

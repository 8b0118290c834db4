#include "harness/cli/flags/op_flags.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include <nlohmann/json.hpp>
#include "harness/devices/one_tile.h"
#include "harness/devices/ttnn/python_reference.h"
#include "kernels/ops/catalogue.h"
#include "kernels/ops/own_ops.h"
#include "results/reports/wording.h"
#include "results/store/progress.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

using SharedProcess = std::shared_ptr<ReferenceProcess>;

// Starts the process if need be. A typing error is likelier than a broken interpreter, so its message comes first.
OwnOp declare_ttnn_function(const std::string& name, const DeviceOptions& options, SharedProcess& process) {
    const std::string bare = name.starts_with("ttnn.") ? name.substr(name.find('.') + 1) : name;
    std::vector<std::string> functions;
    try {
        process = process ? process : std::make_shared<ReferenceProcess>(interpreter_of(options));
        functions = process->ask({{"ask", "list"}}).at("names");
        UnaryOp op = own_op(bare, {});
        Json request = naming_request({&op});
        request["ask"] = "describe";
        process->ask(request);
        return {&declare_op(std::move(op))};
    } catch (const InputError&) {
        find_op(name, functions);
        throw;
    }
}

// Returns a note, if the op is left without a reference.
std::string complete_op(const OwnOp& own, const SharedProcess& process) {
    UnaryOp& op = *own.op;
    Json request = naming_request(own);
    request["ask"] = "describe";
    Json found;
    try {
        found = process->ask(request);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: cannot load {}: {}", own.file, op.name, error.what()));
    }
    const std::vector<std::string> keywords = found.at("keywords");
    op.takes_output_tensor = std::ranges::count(keywords, "output_tensor") > 0;
    op.takes_sub_core_grids = std::ranges::count(keywords, "sub_core_grids") > 0;
    if (found.at("has_reference") != true) {
        return fmt::format("{} has no reference, so only its placement is judged", op.name);
    }
    const auto reference = std::make_shared<PythonReference>(process, own);
    std::vector<Scalars> swept = op.other_scalars;
    swept.push_back(op.default_scalars());
    bool is_elementwise = true;
    try {
        for (const Scalars& scalars : swept) {
            double one = 1;
            reference->answer({&one, 1}, scalars);
        }
        is_elementwise = !own.reference.empty() || reference->is_elementwise();
    } catch (const InputError& error) {
        if (!own.reference.empty()) {
            throw;
        }
        return fmt::format("{}; so only its placement is judged", printable(error.what()));
    }
    if (!is_elementwise) {
        throw InputError(
            fmt::format("{} is not elementwise: its golden function depends on a value's neighbours", op.name));
    }
    op.outside_reference = [reference](std::span<double> values, const Scalars& scalars) {
        reference->answer(values, scalars);
    };
    return {};
}

// Whether the op, or the runtime, turned the call down on purpose. An op that breaks on a dtype still takes it.
bool is_refusal(const Result& result) {
    // In the words of the kernel compiler, of C++ and of Python.
    static const std::regex kAccident(
        R"(build failed|Failed to generate binaries|\berror: |undefined reference|bad_alloc|bad.(optional|variant).access|)"
        R"(^(Attribute|FileNotFound|Import|Index|Key|Memory|ModuleNotFound|Name|OS|Overflow|Permission|Recursion|Syntax|)"
        R"(UnboundLocal|ZeroDivision)Error: |^(Type|Value)Error: .*(missing \d+ required|unexpected keyword|)"
        R"(positional argument|multiple values for|operand type|values to unpack|cannot unpack|NoneType|)"
        R"(object (is not|cannot|does not|has no)|not supported between|can only concatenate|indices must|)"
        R"(invalid literal|could not convert|math domain))");
    return result.status == Status::kError && result.stage != Stage::kDownload && !result.unstable &&
           !std::regex_search(result.message, kAccident);
}

}  // namespace

void OpFlags::declare(Flags& flags) {
    flags.add("--ops", files_, "A file of your own ops; may be repeated");
}

void OpFlags::read(const Run& like) {
    if (const auto stored = like.settings.find("ops"); files_.empty() && stored != like.settings.end()) {
        inherited_ = true;
        std::istringstream lines(stored->second);
        for (std::string line; std::getline(lines, line);) {
            if (std::filesystem::exists(line)) {
                files_.push_back(line);
            }
        }
    }
    for (const std::string& file : files_) {
        std::ranges::move(read_ops_file(file), std::back_inserter(declared_));
    }
}

std::string OpFlags::setting() const {
    std::vector<std::string> paths;
    paths.reserve(files_.size());
    for (const std::string& file : files_) {
        paths.push_back(std::filesystem::absolute(file).lexically_normal());
    }
    return fmt::format("{}", fmt::join(paths, "\n"));
}

void OpFlags::connect(const std::vector<std::string>& names, const DeviceOptions& options) {
    SharedProcess process;
    const std::size_t earlier = connected_.size();
    for (const std::string& name : names) {
        const UnaryOp* op = options.device == "model" ? &find_op(name) : look_up_op(name);
        if (op != nullptr && (op->origin == Origin::kCatalogue || std::ranges::count(connected_, op, &OwnOp::op) > 0)) {
            continue;
        }
        if (options.device == "model") {
            throw InputError(fmt::format("the model has no kernel for {}; it needs --device ttnn", op->name));
        }
        connected_.push_back(op == nullptr ? declare_ttnn_function(name, options, process)
                                           : *std::ranges::find(declared_, op, &OwnOp::op));
        process = process ? process : std::make_shared<ReferenceProcess>(interpreter_of(options));
        if (std::string note = complete_op(connected_.back(), process); !note.empty()) {
            notes_.push_back(std::move(note));
        }
    }
    // Only now has the process loaded all that they import. Ops with the same modules have the same code.
    std::set<std::string> asked;
    for (const OwnOp& own : std::span(connected_).subspan(earlier)) {
        const auto module_of = [](std::string_view name) { return name.substr(0, name.find(':')); };
        if (own.file.empty() ||
            !asked.insert(fmt::format("{} {} {}", module_of(own.op->function()), module_of(own.reference), own.file))
                 .second) {
            continue;
        }
        Json request = naming_request(own);
        request.update({{"ask", "fingerprint"}, {"file", std::filesystem::absolute(own.file).string()}});
        try {
            fingerprints_.push_back(process->ask(request).at("fingerprint"));
        } catch (const InputError& error) {
            fingerprints_.emplace_back(kUnknownFingerprint);
            notes_.push_back(fmt::format("this run cannot be resumed, since an edit of {} would go unseen: {}",
                                         own.op->name, printable(error.what())));
        }
    }
}

std::string OpFlags::fingerprint() const {
    if (std::ranges::count(fingerprints_, kUnknownFingerprint) > 0) {
        return std::string(kUnknownFingerprint);
    }
    const std::string all = fmt::format("{}", fmt::join(std::set(fingerprints_.begin(), fingerprints_.end()), ""));
    return all.empty() ? all : id_text(XXH3_64bits(all.data(), all.size()));
}

void OpFlags::find_dtypes(const std::function<Result(const Vector&)>& try_call) {
    for (OwnOp& own : connected_) {
        if (std::exchange(own.has_dtypes, true)) {
            continue;
        }
        std::vector<DType> taken;
        std::vector<std::string_view> names;
        // By the first line of the message, without the dtype's name.
        std::map<std::string, std::pair<std::string, std::vector<std::string_view>>> refused;
        std::string refusal;
        for (std::size_t index = 0; index < kDTypes.size(); ++index) {
            const auto dtype = static_cast<DType>(index);
            own.op->dtypes = {dtype};
            const Result result = try_call(one_tile(*own.op, dtype));
            if (is_refusal(result)) {
                refusal = refused.empty() ? result.message : refusal;
                const std::string line = result.message.substr(0, result.message.find('\n'));
                static const std::regex kDtypeName(R"((b?float|u?int)\d+(_b)?|\d+)", std::regex::icase);
                refused.try_emplace(std::regex_replace(line, kDtypeName, ""), line, std::vector<std::string_view>{})
                    .first->second.second.push_back(name_of(dtype));
            } else {
                taken.push_back(dtype);
                names.push_back(name_of(dtype));
            }
        }
        if (taken.empty()) {
            throw InputError(
                fmt::format("{} refuses a plain tensor of every dtype; if it needs params, declare them "
                            "with --ops\n{}",
                            own.op->name, refusal));
        }
        own.op->dtypes = std::move(taken);
        notes_.push_back(fmt::format("{} was found to take {}", own.op->name, fmt::join(names, ", ")));
        for (const auto& [kind, words_and_dtypes] : refused) {
            notes_.push_back(fmt::format("{} is not swept in {}, which it refuses: {}", own.op->name,
                                         fmt::join(words_and_dtypes.second, ", "), printable(words_and_dtypes.first)));
        }
    }
}

Vector runnable_vector(const std::string& json) {
    Vector vector = parse_vector_text(json);
    if (vector.op->origin == Origin::kStored) {
        throw InputError(fmt::format("{} with the params {} is not in the catalogue; name its file with --ops",
                                     vector.op->name, quote(params_json(vector))));
    }
    return vector;
}

}  // namespace sweep

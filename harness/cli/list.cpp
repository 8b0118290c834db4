// sweep list: the catalogue, for people, for scripts and for docs/ops.md.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/cli/command.h"
#include "harness/devices/device_options.h"
#include "harness/devices/ttnn/reference_process.h"
#include "kernels/ops/catalogue.h"
#include "results/conditions/rule_book.h"
#include "shard_spec/error.h"
#include "sweeps/vector/scalar_json.h"

namespace sweep {
namespace {

using Json = nlohmann::json;

std::string_view first_of(std::string_view name, std::string_view fallback) {
    return name.empty() ? fallback : name;
}

std::vector<std::string_view> dtype_names(const std::vector<DType>& dtypes) {
    std::vector<std::string_view> names;
    std::ranges::transform(dtypes, std::back_inserter(names), name_of<DType>);
    return names;
}

// Those that the release takes on a plain tensor.
std::vector<DType> legal_dtypes(const UnaryOp& op, const RuleBook& book) {
    std::vector<DType> dtypes = op.dtypes;
    std::erase_if(dtypes, [&](DType dtype) {
        const auto is_refused = [&](const Scalars& params) {
            return book.check({.op = &op, .params = params, .shape = {{kTileSide, kTileSide}}, .dtype = dtype})
                .has_value();
        };
        return is_refused(op.default_scalars()) && std::ranges::all_of(op.other_scalars, is_refused);
    });
    return dtypes;
}

std::string dtypes_text(const UnaryOp& op, const RuleBook& book) {
    const std::string all = fmt::format("{}", fmt::join(dtype_names(legal_dtypes(op, book)), ", "));
    const std::string floats = fmt::format("{}", fmt::join(dtype_names(UnaryOp{.name = ""}.dtypes), ", "));
    return all.starts_with(floats) ? "floats" + all.substr(floats.size()) : all;
}

std::string scalars_text(const UnaryOp& op) {
    std::vector<std::string> parts;
    for (const ScalarSpec& spec : op.scalars) {
        const std::string aten = spec.aten_name.empty() ? "" : fmt::format(" (ATen: {})", spec.aten_name);
        const std::string value =
            spec.is_stored() ? scalar_json(spec.default_value, spec) : fmt::to_string(spec.default_value);
        parts.push_back(spec.only_if_given() ? fmt::format("[{}]", spec.name)
                                             : fmt::format("{}={}{}", spec.name, value, aten));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string interval_text(const Interval& interval) {
    if (interval == Interval{}) {
        return "all";
    }
    return interval.low == std::numeric_limits<float>::min()
               ? "above 0"
               : fmt::format("{:.4g} to {:.4g}", interval.low, interval.high);
}

std::string tolerance_text(const Tolerance& tolerance) {
    std::vector<std::string> terms;
    if (tolerance.ulp > 0) {
        terms.push_back(fmt::format("{} ULP", tolerance.ulp));
    }
    if (tolerance.relative > 0) {
        terms.push_back(fmt::format("{:.2g}%", 100 * tolerance.relative));
    }
    if (tolerance.absolute > 0) {
        terms.push_back(fmt::format("{:.2g}", tolerance.absolute));
    }
    return terms.empty() ? "exact" : fmt::format("{}", fmt::join(terms, " + "));
}

// An infinite end is written as null.
Json interval_json(const Interval& interval) {
    return Json::array({interval.low, interval.high});
}

Json tolerance_json(const Tolerance& tolerance) {
    return {{"ulp", tolerance.ulp}, {"absolute", tolerance.absolute}, {"relative", tolerance.relative}};
}

Json sets_json(const UnaryOp& op, const std::vector<Scalars>& sets) {
    Json all = Json::array();
    for (const Scalars& values : sets) {
        all.push_back(parse_json(params_json(op, values)));
    }
    return all;
}

Json op_json(const UnaryOp& op, const RuleBook& book) {
    Json scalars = Json::array();
    for (const ScalarSpec& spec : op.scalars) {
        scalars.push_back({{"name", spec.name},
                           {"ttnn_name", first_of(spec.ttnn_name, spec.name)},
                           {"aten_name", first_of(spec.aten_name, spec.name)},
                           {"default", parse_json(scalar_json(spec.default_value, spec))},
                           {"kind", name_of(spec.kind)},
                           {"members", spec.members},
                           {"own_default", spec.own_default ? Json(*spec.own_default) : Json()},
                           {"nonzero", spec.nonzero},
                           {"optional", spec.optional},
                           {"allowed", interval_json(spec.allowed)}});
    }
    std::vector<Scalars> swept = op.other_scalars;
    swept.insert(swept.begin(), op.default_scalars());
    Json fixed = Json::object();
    for (const FixedArgument& argument : op.fixed_arguments) {
        fixed[std::string(argument.name)] = parse_json(argument.json);
    }
    return {{"name", op.name},
            {"ttnn_name", op.function()},
            {"aliases", op.aliases},
            {"fixed_arguments", fixed},
            {"scalars", scalars},
            {"swept_params", sets_json(op, swept)},
            {"hard_params", sets_json(op, op.hard_scalars)},
            {"dtypes", dtype_names(legal_dtypes(op, book))},
            {"dtypes_in_any_release", dtype_names(op.dtypes)},
            {"composite", book.release().is_composite(op)},
            {"cost", book.release().cost(op)},
            {"domain", interval_json(op.domain)},
            {"inputs", interval_json(op.inputs)},
            {"tolerance", tolerance_json(op.tolerance_for(DType::kBfloat16))},
            {"float32_tolerance", tolerance_json(op.tolerance_for(DType::kFloat32))},
            {"tolerance_reason", op.tolerance_reason},
            {"accuracy_limit", tolerance_json(op.accuracy_limit(DType::kBfloat16, op.default_scalars()))},
            {"float32_accuracy_limit", tolerance_json(op.accuracy_limit(DType::kFloat32, op.default_scalars()))},
            {"wider_limit_reason", op.wider_limit_reason}};
}

void print_json(const RuleBook& book) {
    std::vector<std::string> lines;
    std::ranges::transform(catalogue(), std::back_inserter(lines),
                           [&](const UnaryOp& op) { return op_json(op, book).dump(); });
    fmt::print("[\n{}\n]\n", fmt::join(lines, ",\n"));
}

void print_table(const RuleBook& book) {
    constexpr std::string_view kRow = "{:<17} {:<17} {:<14} {:<15} {}";
    const auto print_row = [&](const auto&... cells) {
        const std::string row = fmt::format(fmt::runtime(kRow), cells...);
        fmt::print("{}\n", row.substr(0, row.find_last_not_of(' ') + 1));
    };
    print_row("op", "dtypes", "domain", "tolerance", "scalars");
    for (const UnaryOp& op : catalogue()) {
        print_row(op.name, dtypes_text(op, book), interval_text(op.domain),
                  tolerance_text(op.tolerance_for(DType::kBfloat16)), scalars_text(op));
    }
}

void print_markdown(const RuleBook& book) {
    fmt::print("| op | other names | scalars | dtypes | launches | domain | inputs | tolerance | reason |\n");
    fmt::print("|---|---|---|---|---|---|---|---|---|\n");
    std::vector<std::string_view> reasons;
    for (const UnaryOp& op : catalogue()) {
        if (std::ranges::count(reasons, op.tolerance_reason) == 0) {
            reasons.push_back(op.tolerance_reason);
        }
        const std::string float32 = op.float32_tolerance ? "; float32: " + tolerance_text(*op.float32_tolerance) : "";
        fmt::print("| `{}` | {} | {} | {} | {}{} | {} | {} | {}{} | {} |\n", op.name, fmt::join(op.aliases, ", "),
                   scalars_text(op), dtypes_text(op, book), book.release().cost(op),
                   book.release().is_composite(op) ? ", composite" : "", interval_text(op.domain),
                   interval_text(op.inputs), tolerance_text(op.tolerance_for(DType::kBfloat16)), float32,
                   std::ranges::find(reasons, op.tolerance_reason) - reasons.begin() + 1);
    }
    fmt::print("\nThe reasons for the tolerances:\n\n");
    for (std::size_t i = 0; i < reasons.size(); ++i) {
        fmt::print("{}. {}\n", i + 1, reasons[i]);
    }
}

void print_missing(const DeviceOptions& device, bool json) {
    std::vector<std::string> names = ReferenceProcess(interpreter_of(device)).ask({{"ask", "list"}}).at("unary");
    std::erase_if(names, [](const std::string& name) {
        return look_up_op(name) != nullptr || std::ranges::count(catalogue(), name, &UnaryOp::function) > 0;
    });
    for (const std::string& line : json ? std::vector{dump_json(names)} : names) {
        fmt::print("{}\n", line);
    }
}

class ListCommand : public Command {
public:
    void declare(Flags& flags) override {
        flags.add("--runtime", book_.runtime, "The TT-NN version to describe; by default the newest");
        flags.add("--json", json_, "Write every field of every op as JSON");
        flags.add("--missing", missing_, "List the unary functions of the installed ttnn that the catalogue lacks");
        flags.add("--python", device_.python, "The interpreter that has ttnn, for --missing");
        flags.about(Purpose::kTests).add("--markdown", markdown_, "Write the table of docs/ops.md");
    }

    ExitStatus run() override {
        if (json_ && markdown_) {
            throw InputError("give --json or --markdown, not both");
        }
        check_runtime_flag(book_.runtime);
        if (missing_) {
            print_missing(device_, json_);
        } else if (json_) {
            print_json(book_);
        } else if (markdown_) {
            print_markdown(book_);
        } else {
            print_table(book_);
            suggest("sweep run --op hardswish --suite smoke");
        }
        return kExitOk;
    }

private:
    RuleBook book_;
    DeviceOptions device_;
    bool missing_ = false;
    bool json_ = false;
    bool markdown_ = false;
};

const Registration<ListCommand> kList({"list", Activity::kRunning, "List the ops", "--runtime 0.78"});

}  // namespace
}  // namespace sweep

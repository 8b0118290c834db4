// sweep accuracy: how far each op is from its true function.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/columns.h"
#include "harness/investigate/subject.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates_json.h"
#include "results/reports/wording.h"
#include "results/store/accuracy_json.h"

namespace sweep {
namespace {

std::vector<std::string> accuracy_cells(const AccuracyRow& row, bool on_card) {
    const Result& result = row.result;
    const Accuracy accuracy = parse_accuracy(result.accuracy).value_or(Accuracy{});
    const auto figure = [](std::optional<double> value, int digits) {
        return value ? fmt::format("{:.{}g}", *value, digits) : "-";
    };
    const std::string scalars = describe_params(row.params);
    const auto dtype = parse_name<DType>("dtype", row.dtype);
    std::string range = accuracy.holds ? describe_inputs({*accuracy.holds}, dtype) : "-";
    range += accuracy.lost_inputs.empty() ? "" : "; lost in " + describe_inputs(accuracy.lost_inputs, dtype);
    return {
        row.op + (scalars.empty() ? "" : "(" + scalars + ")"),
        row.dtype + (row.output_dtype.empty() ? "" : " to " + row.output_dtype) + (row.covers_dtype ? "" : " *"),
        row.id.substr(0, 8),
        fmt::format("{}{}", name_of(result.status), is_failure(result.status) && !result.is_red() ? " (expected)" : ""),
        figure(result.max_ulp_error, 3),
        accuracy.worst_input ? describe_inputs({{*accuracy.worst_input, *accuracy.worst_input}}, dtype) : "-",
        figure(accuracy.mean_ulp_error, 3),
        accuracy.correctly_rounded ? format_share(*accuracy.correctly_rounded) : "-",
        result.lost ? with_commas(*result.lost) : "-",
        (result.instructions_per_tile ? with_commas(*result.instructions_per_tile) : "-") +
            (on_card && result.warm_op_us ? fmt::format(" ({} us a call)", *result.warm_op_us) : ""),
        range};
}

std::string format_accuracy(const Run& run, const std::vector<AccuracyRow>& rows) {
    std::string text = fmt::format("run {}, {}\n\n", run.number, printable(describe_device(run)));
    if (rows.empty()) {
        return text + "It measured no accuracy; `sweep run --suite accuracy` does.\n";
    }
    std::vector<std::vector<std::string>> table{{"op", "dtype", "vector", "status", "max ULP", "at input", "mean ULP",
                                                 "correctly rounded", "lost", "instructions a tile", "holds for"}};
    std::ranges::transform(rows, std::back_inserter(table),
                           [&](const AccuracyRow& row) { return accuracy_cells(row, run.platform == "card"); });
    text += format_columns(table, "<<<<>>>>>><");
    if (const std::string slices = describe_slices(rows); !slices.empty()) {
        text += "\n" + slices;
    }
    if (!std::ranges::all_of(rows, &AccuracyRow::covers_dtype)) {
        text += "\n* Over a sample of inputs. `sweep run --suite accuracy` steps through the whole dtype.\n";
    }
    return text;
}

class AccuracyCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare(flags);
        flags.add_names("--op", ops_, "Only these ops");
        flags.add("--json", json_, "Write JSON");
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        const ReadTransaction reading(database);
        const Run run = choice_.find(database);
        const std::vector<AccuracyRow> rows = accuracy_rows(database, run.number, ops_);
        if (json_) {
            Json list = Json::array();
            std::ranges::transform(rows, std::back_inserter(list), accuracy_row_json);
            fmt::print("{}\n", dump_json({{"run", run_json(run)}, {"accuracy", list}}));
        } else {
            fmt::print("{}", format_accuracy(run, rows));
            const auto error_of = [](const AccuracyRow& row) { return row.result.max_ulp_error; };
            if (!rows.empty()) {
                suggest(choice_.command("show " + command_id(std::ranges::max(rows, {}, error_of).id), run));
            }
        }
        return kExitOk;
    }

private:
    RunChoice choice_;
    std::vector<std::string> ops_;
    bool json_ = false;
};

const Registration<AccuracyCommand> kAccuracyCommand({"accuracy", Activity::kReading,
                                                      "Show a run's errors in ULPs, by op, dtype and scalars",
                                                      "--op tanh"});

}  // namespace
}  // namespace sweep

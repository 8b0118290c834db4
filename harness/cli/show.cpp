// sweep show: one finding or one vector, where its shards lie, and what each run made of it.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/columns.h"
#include "harness/cli/text/core_picture.h"
#include "harness/cli/text/findings_text.h"
#include "harness/investigate/subject.h"
#include "results/dashboard/site.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates.h"
#include "results/reports/wording.h"
#include "results/store/accuracy_json.h"
#include "results/store/call_sites_json.h"
#include "results/store/damage_json.h"
#include "results/triage/stored_findings.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

void print_field(std::string_view label, const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line); label = "") {
        fmt::print("  {:<14}{}\n", label, printable(line));
    }
}

std::string describe_errors(const Result& result) {
    std::vector<std::string> parts;
    if (result.pcc) {
        parts.push_back(fmt::format("PCC {:.6f}", *result.pcc));
    }
    if (result.max_abs_error) {
        parts.push_back(fmt::format("largest error {:.4g}", *result.max_abs_error));
    }
    if (result.max_ulp_error) {
        parts.push_back(fmt::format("largest in ULP {:.4g}", *result.max_ulp_error));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_blame(Blame blame) {
    constexpr std::array<std::string_view, kNames<Blame>.size()> kMeanings{
        "the same call on a plain tensor does not fail so", "the same call fails alike on a plain tensor",
        "identity fails alike on this target"};
    return fmt::format("{}: {}", name_of(blame), kMeanings.at(static_cast<std::size_t>(blame)));
}

void print_accuracy(const Result& result, DType dtype) {
    const Accuracy accuracy = parse_accuracy(result.accuracy).value_or(Accuracy{});
    print_field("accuracy", describe_errors(result));
    if (accuracy.worst_input && accuracy.mean_ulp_error && accuracy.correctly_rounded) {
        print_field("",
                    fmt::format("worst at input {:.9g}, mean {:.3g} ULP, {} correctly rounded", *accuracy.worst_input,
                                *accuracy.mean_ulp_error, format_share(*accuracy.correctly_rounded)));
    }
    print_field("holds for", accuracy.holds ? describe_inputs({*accuracy.holds}, dtype) : "");
    if (result.lost) {
        print_field("lost", with_commas(*result.lost) + (accuracy.lost_inputs.empty() ? "" : ", for inputs in ") +
                                describe_inputs(accuracy.lost_inputs, dtype));
    }
}

// The figures, or for a result that has none, the start of its message.
std::string describe_error_briefly(const Result& result) {
    constexpr std::size_t kLongestMessage = 80;
    if (!result.max_ulp_error) {
        return cut(printable(result.message), kLongestMessage);
    }
    return fmt::format("{:.3g} ULP{}{}", *result.max_ulp_error, result.lost ? "" : " (counting subnormals)",
                       result.lost > 0 ? fmt::format(", {} lost", with_commas(*result.lost)) : "");
}

void print_history(Database& database, const std::vector<StoredResult>& history) {
    std::vector<std::vector<std::string>> rows;
    for (const StoredResult& entry : history) {
        const Run run = find_run(database, entry.run);
        rows.push_back({"", fmt::format("run {}", run.number), run.started_at, run.device,
                        run.device == "model" ? "" : run.runtime,
                        target_name(run) + (run.platform == "simulator" ? " (simulator)" : ""),
                        describe_status(entry.result), describe_error_briefly(entry.result)});
    }
    fmt::print("\nHistory\n{}", rows.empty() ? "  No run has taken it.\n" : format_columns(rows, "<<<<<<<<"));
}

void print_result(const Run& run, DType dtype, const Result& result, const std::optional<Damage>& damage) {
    fmt::print("\nRun {} on {}\n", run.number, printable(describe_device(run)));
    print_field("status", describe_status(result));
    print_field("called at", fmt::format("{}", fmt::join(call_sites_of(result), "\n")));
    print_field("blame", result.blame ? describe_blame(*result.blame) : "");
    print_field("rule", result.rule.empty() ? "" : fmt::format("{} ({})", result.rule, result.rule_kind));
    print_field("message", result.message);
    print_field("damage", damage && result.message.find(damage->words) == std::string::npos ? damage->words : "");
    print_accuracy(result, dtype);
    print_field("first attempt", result.first_attempt);
    print_field("warning", result.warning);
    print_field("expected", result.expected);
}

void print_cores(std::string_view title, const Placement& placement, const Run& run, const std::vector<Core>& wrong) {
    if (placement.is_sharded()) {
        fmt::print("\n{} shard on each core{}\n{}", title, wrong.empty() ? "" : "; * marks those with wrong elements",
                   draw_cores(placement, chip_of(run), wrong));
    }
}

class ShowCommand : public Command {
public:
    void declare(Flags& flags) override {
        flags.add("ID", id_, "A finding's id, or a vector's id or the start of it");
        flags.require("ID");
        choice_.declare(flags);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        if (id_.size() > 1 && id_[1] == '-') {
            show_finding(database);
            return kExitOk;
        }
        Subject subject = find_subject(database, id_, choice_.number(database));
        if (choice_.name.empty() && !subject.history.empty()) {
            subject = find_subject(database, id_, subject.history.back().run);
        }
        show_vector(database, subject);
        const bool fails = subject.result && is_failure(subject.result->status);
        suggest(fails ? choice_.command("repro " + command_id(subject.stored.id), subject.run)
                      : rerun_line(subject.run, subject.stored.id, choice_.database));
        return kExitOk;
    }

private:
    // In the run that was named, or else the latest that has it stored, or else the latest.
    void show_finding(Database& database) const {
        const Run run =
            choice_.name.empty() ? find_run(database, last_run_with_finding(database, id_)) : choice_.find(database);
        const std::vector<Finding> findings = triage(database, run.number).findings;
        const auto finding =
            std::ranges::find_if(findings, [&](const Finding& one) { return equal_ignoring_case(one.id, id_); });
        if (finding == findings.end()) {
            throw InputError(
                fmt::format("run {} has no finding {}; `sweep triage` lists them", run.number, quote(id_)));
        }
        fmt::print("{}\nOne of its vectors:\n",
                   format_finding(*finding, finding - findings.begin() + 1, run, choice_.database));
        show_vector(database, find_subject(database, finding->example, run.number));
        suggest(choice_.command("ticket " + finding->id, run));
    }

    void show_vector(Database& database, const Subject& subject) const {
        const Vector& vector = subject.vector;
        fmt::print("{} {} {}\n", subject.stored.id, vector.op->name, describe(vector));
        print_field("vector", subject.stored.json);
        print_field("input", describe_placement(vector.input_placement()));
        print_field("output", vector.output_memory ? describe_placement(vector.output_placement()) : "");
        print_field("rerun", rerun_line(subject.run, subject.stored.id, choice_.database));

        const std::optional<Damage> damage = subject.result ? parse_damage(subject.result->damage) : std::nullopt;
        if (subject.result) {
            print_result(subject.run, subject.vector.dtype, *subject.result, damage);
        }
        if (vector.output_memory) {
            print_cores("The input's", vector.input_placement(), subject.run, {});
        }
        print_cores(vector.output_memory ? "The output's" : "The", vector.output_placement(), subject.run,
                    damage ? damage->cores : std::vector<Core>{});

        print_history(database, subject.history);
    }

    std::string id_;
    RunChoice choice_;
};

const Registration<ShowCommand> kShow({"show", Activity::kReading,
                                       "Show one finding, or one vector with its shards and its history", "F-3fa9c1"});

}  // namespace
}  // namespace sweep

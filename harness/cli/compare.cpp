// sweep compare: runs side by side, over the vectors that they share.
#include <fmt/format.h>

#include <cstdint>

#include <nlohmann/json.hpp>
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/columns.h"
#include "results/compare/side_by_side.h"
#include "results/reports/rates.h"

namespace sweep {
namespace {

class CompareCommand final : public Command {
    void declare(Flags& flags) override {
        flags.add("RUN", names_, "The runs' numbers, tags or nights; by default the latest of each target and release");
        choice_.declare_database(flags);
        flags.add("--all", all_, "Also list the ops and findings on which the runs agree, and cut no list short");
        flags.add("--json", json_, "Write JSON");
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        std::vector<Run> runs = names_.empty() ? other_targets_of(database, find_run(database)) : std::vector<Run>{};
        for (const std::string& name : names_) {
            runs.push_back(run_named(database, name));
        }
        if (runs.size() < 2) {
            throw InputError("name two or more runs to compare, as in: sweep compare 1 2");
        }
        const SideBySide sides = set_side_by_side(database, runs);
        if (json_) {
            fmt::print("{}\n", dump_json(side_by_side_json(sides)));
        } else {
            print_rates(sides);
            print_findings(sides);
            suggest(choice_.command(fmt::format("diff {} {}", runs.front().number, runs.back().number)));
        }
        if (sides.total.shared == 0) {
            fmt::print(stderr,
                       "error: no vector has a verdict in all of these runs; give them the same --seed and --chip\n");
            return kExitNothingToRun;
        }
        return kExitOk;
    }

    void print_rates(const SideBySide& sides) const {
        std::vector<std::vector<std::string>> rows{{"op", "shared"}};
        for (std::size_t side = 0; const Run& run : sides.runs) {
            fmt::print("Run {} on {}: {} judged\n", run.number, printable(describe_device(run)),
                       with_commas(sides.total.own_judged[side++]));
            rows[0].push_back(fmt::format("run {}", run.number));
        }
        rows[0].emplace_back("disagree");
        const auto add = [&](const std::string& name, const SharedCounts& counts) {
            rows.push_back({name, with_commas(counts.shared)});
            for (const std::int64_t failed : counts.failed) {
                rows.back().push_back(format_rate(counts.shared - failed, counts.shared));
            }
            rows.back().push_back(with_commas(counts.disagreements));
        };
        for (const auto& [name, counts] : sides.ops) {
            if (all_ || counts.disagreements > 0 || sides.ops.size() <= kMostListed) {
                add(name, counts);
            }
        }
        const std::size_t left_out = sides.ops.size() + 1 - rows.size();
        add("total", sides.total);
        fmt::print("\nPass rates over the vectors that every run judged\n{}", format_columns(rows, "<"));
        if (left_out > 0) {
            fmt::print("The runs do not disagree on {} more ops, which --all lists.\n", left_out);
        }
    }

    void print_findings(const SideBySide& sides) const {
        std::size_t count = 0;
        for (const auto& [finding, run, counts] : sides.findings) {
            if (counts.shared == 0 || (++count > kMostListed && !all_)) {
                continue;
            }
            fmt::print("\n{} {}\n   {}{}: {}\n   {}: {}\n   of {} shared vectors, these fail:", finding.id,
                       printable(finding.title), describe_outcome(finding),
                       counts.disagreements > 0 ? ", on which the runs disagree" : "", name_ops(finding.ops),
                       finding.standing == Standing::kGuess ? "a guess" : "where", printable(finding.condition),
                       with_commas(counts.shared));
            for (std::size_t side = 0; side < sides.runs.size(); ++side) {
                fmt::print("{} {} in run {}", side == 0 ? "" : ",", with_commas(counts.failed[side]),
                           sides.runs[side].number);
            }
            fmt::print("\n");
        }
        if (count > kMostListed && !all_) {
            fmt::print("\nand {} more findings, which --all lists\n", count - kMostListed);
        }
        if (sides.unexplained > 0) {
            fmt::print("\n{} of the {} disagreements are in no finding\n", with_commas(sides.unexplained),
                       with_commas(sides.total.disagreements));
        }
    }

    static constexpr std::size_t kMostListed = 20;

    std::vector<std::string> names_;
    RunChoice choice_;
    bool all_ = false;
    bool json_ = false;
};

const Registration<CompareCommand> kCompare({"compare", Activity::kComparing,
                                             "Set runs side by side, over the vectors that they share", "1 2 3"});

}  // namespace
}  // namespace sweep

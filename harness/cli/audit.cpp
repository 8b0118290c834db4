#include "harness/investigate/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/selection_flags.h"
#include "harness/cli/flags/trial_flags.h"
#include "results/reports/rates.h"
#include "results/reports/wording.h"

namespace sweep {
namespace {

Json audit_json(const RuleAudit& audit) {
    Json trials = Json::array();
    for (const auto& [vector, work, result] : audit.trials) {
        trials.push_back({{"vector", parse_json(canonical_json(vector))},
                          {"with_op", work == Work::kOp},
                          {"status", name_of(result.status)},
                          {"message", result.message}});
    }
    return {{"rule", audit.rule},
            {"rule_kind", name_of(audit.kind)},
            {"verdict", name_of(audit.verdict)},
            {"trials", trials}};
}

// "3 error, 1 pass of 4"
std::string tally(const RuleAudit& audit) {
    std::map<Status, int> counts;
    for (const RuleTrial& trial : audit.trials) {
        ++counts[trial.result.status];
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [status, count] : counts) {
        parts.push_back(fmt::format("{} {}", count, name_of(status)));
    }
    return counts.empty() ? "no vector of the selection breaks it first"
                          : fmt::format("{} of {}", fmt::join(parts, ", "), audit.trials.size());
}

// Only the rules in question are named again, each with a vector that shows it.
void print_doubts(const std::vector<RuleAudit>& audits, RuleVerdict verdict, std::string_view heading) {
    for (const RuleAudit& audit : audits) {
        if (audit.verdict != verdict) {
            continue;
        }
        const RuleTrial& trial = *std::ranges::find_if(audit.trials, [&](const RuleTrial& one) {
            return has_verdict(one.result.status) && !audit.is_borne_out_by(one.result);
        });
        fmt::print("\n{}: {}\n  {} gave {}{}{}\n  {}\n", heading, printable(audit.rule),
                   trial.work == Work::kOp ? "the op" : "an upload and a download", name_of(trial.result.status),
                   trial.result.message.empty() ? "" : ": ", printable(trial.result.message),
                   canonical_json(trial.vector));
    }
}

class AuditCommand final : public Command {
    void declare(Flags& flags) override {
        selection_.declare(flags);
        device_.declare(flags);
        choice_.declare_database(flags);
        flags.add("--known", known_files_, "Also audit the skip rules of this file; repeatable");
        flags.add("--samples", samples_, "Vectors to try for each rule", 1, 1000);
        flags.add("--json", json_, "Write JSON");
    }

    ExitStatus run() override {
        selection_.read_ops();
        selection_.selection.all |= !selection_.selection.names_vectors() && selection_.vector_ids.empty();
        device_.options.criteria = suite_criteria(selection_.selection.suite);
        const KnownIssues known(known_files_);
        device_.heed(known);
        const DeviceOptions options = device_.resolve();
        selection_.connect_ops(choice_.database, options);
        Worker worker(options);
        const Target target = worker.open();
        selection_.ops.find_dtypes([&](const Vector& vector) { return worker.try_vector(vector); });
        // The device enforces its own grid and L1, whichever chip --chip names.
        DeviceOptions as_opened = options;
        as_opened.chip.clear();
        const RuleBook rules = rules_for(as_opened, target);
        const RunFacts facts{options.device, options.chip, rules.runtime, target.arch, target.platform};
        for (const std::string& note : known.notes(facts)) {
            fmt::print(stderr, "note: {}\n", printable(note));
        }
        Audit audit(worker, rules, samples_);
        selection_.for_each(rules.chip, choice_.database, facts,
                            [&](Vector&& vector, VectorId /*id*/) { audit.consider(vector); });
        const std::vector<RuleAudit> audits = audit.run(progress_teller(worker));
        const Run run{
            .device = options.device, .platform = target.platform, .runtime = facts.runtime, .chip = options.chip};
        json_ ? print_json(run, audits) : print_text(run, audits);
        if (std::ranges::count(audits, RuleVerdict::kUntried, &RuleAudit::verdict) == std::ssize(audits)) {
            return kExitNothingToRun;
        }
        return std::ranges::count(audits, RuleVerdict::kNotEnforced, &RuleAudit::verdict) > 0 ? kExitFailures : kExitOk;
    }

    static void print_json(const Run& run, const std::vector<RuleAudit>& audits) {
        Json rules = Json::array();
        std::ranges::transform(audits, std::back_inserter(rules), audit_json);
        fmt::print("{}\n", dump_json({{"device", run.device},
                                      {"platform", run.platform},
                                      {"chip", run.chip},
                                      {"runtime", run.runtime},
                                      {"rules", rules}}));
    }

    static void print_text(const Run& run, const std::vector<RuleAudit>& audits) {
        fmt::print("Rules against {}\n\n", describe_device(run));
        for (const RuleAudit& audit : audits) {
            std::string verdict(name_of(audit.verdict));
            std::ranges::replace(verdict, '_', ' ');
            fmt::print("{:<24} {:<8} {:<13} {}\n", printable(audit.rule), name_of(audit.kind), verdict, tally(audit));
        }
        print_doubts(audits, RuleVerdict::kNotEnforced, "The device does not enforce");
        print_doubts(audits, RuleVerdict::kNotNeeded, "No longer needed, going by this sample");
    }

    SelectionFlags selection_;
    DeviceFlags device_;
    RunChoice choice_;
    std::vector<std::string> known_files_;
    std::int64_t samples_ = 6;
    bool json_ = false;
};

const Registration<AuditCommand> kAudit({"audit", Activity::kRunning,
                                         "Try invalid vectors on a device, to see whether the rules still hold",
                                         "--op softshrink"});

}  // namespace
}  // namespace sweep

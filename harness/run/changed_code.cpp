#include "harness/run/changed_code.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "results/reports/wording.h"
#include "results/store/binding.h"
#include "results/store/progress.h"
#include "results/store/series.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

struct BaseResult {
    Vector vector;
    VectorKey key = 0;
    Status status = Status::kNotRun;
    std::optional<NotRunCause> cause{};
    std::optional<LoadedKernels> kernels{};
    // Why it runs again.
    std::string reason{};
};

std::map<VectorId, BaseResult> read_base(Database& database, const Run& base, const Plan& plan) {
    std::map<VectorId, BaseResult> results;
    SQLite::Statement row(database,
                          "SELECT vector_key, status, not_run_cause, kernels FROM facts WHERE run = ? AND "
                          "vector_key = (SELECT key FROM vectors WHERE id = ?)");
    row.bind(1, base.number);
    for (const Task& task : plan) {
        BaseResult& result = results[task.id] = {task.vector()};
        std::string kernels;
        row.bind(2, id_text(task.id));
        if (row.executeStep()) {
            read_row(row, result.key, result.status, result.cause, kernels);
        }
        result.kernels =
            has_verdict(result.status) ? parse_kernels(Json::parse(kernels, nullptr, false)) : std::nullopt;
        row.reset();
    }
    return results;
}

bool may_differ(const Run& base, const Run& run, const char* key) {
    const std::string then = base.setting(key);
    return then != run.setting(key) || then == kUnknownFingerprint;
}

// A change that no kernel's bytes can show, and that may touch every vector. Empty if there is none.
std::string change_to_all(const Run& base, const Run& run) {
    if (!same_series(base, run) || base.runtime != run.runtime) {
        return fmt::format("run {} is of another target or release", base.number);
    }
    for (const char* flag : {"fault", "verdict", "runtime", "allow", "suite"}) {
        if (may_differ(base, run, flag)) {
            return fmt::format("run {} had another --{}", base.number, flag);
        }
    }
    if (run.device != "model" &&
        (base.setting(kHostFingerprint).empty() || base.setting(kHostFingerprint) == kUnknownFingerprint)) {
        return fmt::format("run {} did not record its code, so no change can be traced", base.number);
    }
    return may_differ(base, run, kHostFingerprint)
               ? "TT-NN's library, its settings or its compiler has changed, which cannot be traced to kernels"
               : "";
}

// A crash or a hang leaves no record of its kernels, so it follows the other vectors of its op.
void choose_untraced(std::map<VectorId, BaseResult>& results) {
    std::map<const UnaryOp*, bool> has_changed;
    for (const auto& [id, result] : results) {
        if (result.kernels && !result.kernels->empty()) {
            has_changed[result.vector.op] |= !result.reason.empty();
        }
    }
    for (auto& [id, result] : results) {
        const auto op = has_changed.find(result.vector.op);
        const bool was_tried = has_verdict(result.status) || result.cause == NotRunCause::kSimulator;
        const bool left_no_trace =
            result.status == Status::kCrash || result.status == Status::kTimeout || !has_verdict(result.status);
        if (!result.kernels && was_tried && result.reason.empty() &&
            (!left_no_trace || op == has_changed.end() || op->second)) {
            result.reason = "a kernel's source has changed, and which kernels these calls load is not known";
        }
    }
}

void tell_choice(const std::map<VectorId, BaseResult>& results, const std::function<void(const std::string&)>& tell) {
    std::map<std::string, std::pair<std::int64_t, std::set<std::string>>> by_reason;
    for (const auto& [id, result] : results) {
        if (!result.reason.empty() && result.status != Status::kInvalid) {
            auto& [count, ops] = by_reason[result.reason];
            ++count;
            ops.emplace(result.vector.op->name);
        }
    }
    for (const auto& [reason, chosen] : by_reason) {
        tell(fmt::format("Running {} again, because {}: {}", counted(chosen.first, "vector"), reason,
                         fmt::join(chosen.second, ", ")));
    }
    if (by_reason.empty()) {
        tell("No call loads other code than it did, so nothing has to run");
    }
}

}  // namespace

ChangedCode::ChangedCode(Database& database, const Run& base, const Run& run, Plan& plan, Worker& worker,
                         const PrecompilerOptions& precompilers, const std::function<void(const std::string&)>& tell)
    : base_(base) {
    std::map<VectorId, BaseResult> results = read_base(database, base, plan);
    const std::string for_all = change_to_all(base, run);
    std::vector<TracedCall> traced;
    for (auto& [id, result] : results) {
        if (result.cause == NotRunCause::kBudget) {
            continue;
        }
        if (!for_all.empty()) {
            result.reason = for_all;
        } else if (result.vector.op->origin == Origin::kUser && may_differ(base, run, kOpsFingerprint)) {
            result.reason = "the code of your ops has changed, which cannot be traced to calls";
        } else if (result.cause == NotRunCause::kHarness || result.cause == NotRunCause::kDevice ||
                   (result.status == Status::kInvalid && !worker.allowance().rejection_of(result.vector) &&
                    may_differ(base, run, "known"))) {
            result.reason = fmt::format("run {} has no verdict for them", base.number);
        } else if (result.kernels) {
            traced.push_back({&result.vector, &*result.kernels});
        }
    }
    const KernelCheck check(traced, worker, precompilers, tell);
    for (auto& [id, result] : results) {
        result.reason = result.reason.empty() && result.kernels ? check.change_in(*result.kernels) : result.reason;
    }
    if (run.device != "model" && may_differ(base, run, kRuntimeFingerprint)) {
        choose_untraced(results);
    }
    tell_choice(results, tell);
    std::erase_if(plan, [&](const Task& task) {
        const BaseResult& result = results.at(task.id);
        if (result.reason.empty() && result.key != 0) {
            carried_[result.key] = result.kernels ? kernels_json(check.refreshed(*result.kernels)) : "";
        }
        return carried_.contains(result.key);
    });
}

void ChangedCode::carry_over(Database& database, const Run& run, const KnownIssues& known,
                             const RunFacts& facts) const {
    ResultWriter writer(database);
    const bool has_other_excuses = may_differ(base_, run, "known");
    for_each_result(database, base_.number, [&](const StoredResult& stored) {
        const auto kernels = carried_.find(stored.vector.key);
        if (kernels == carried_.end()) {
            return;
        }
        Result result = stored.result;
        result.kernels = kernels->second;
        result.carried_from = result.carried_from.value_or(base_.number);
        // These tell of the base's processes.
        result.worker = result.position = std::nullopt;
        result.kernels_ready.reset();
        if (has_other_excuses) {
            result.expected.clear();
            known.apply(parse_vector_text(stored.vector.json), facts, result);
        }
        writer.put(run.number, stored.vector.key, result);
    });
}

}  // namespace sweep

// What happened to one vector in one run.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "shard_spec/names.h"

namespace sweep {

enum class Status : std::uint8_t { kNotRun, kPass, kFail, kError, kOutOfMemory, kCrash, kTimeout, kInvalid };
template <>
inline constexpr auto kNames<Status> = std::to_array<std::string_view>({"not_run", "pass", "fail", "error",
                                                                        "out_of_memory", "crash", "timeout",
                                                                        "invalid"});

enum class Stage : std::uint8_t { kUpload, kOp, kDownload };
template <>
inline constexpr auto kNames<Stage> = std::to_array<std::string_view>({"upload", "op", "download"});

// Why a vector that was not invalid has no verdict.
enum class NotRunCause : std::uint8_t { kBudget, kSimulator, kHeldBack, kDevice, kHarness, kModel };
template <>
inline constexpr auto kNames<NotRunCause> = std::to_array<std::string_view>({"budget", "simulator", "held_back",
                                                                             "device", "harness", "model"});

// Whose fault a failure is: the tensor's placement, the op wherever it runs, or the platform whatever the op.
enum class Blame : std::uint8_t { kPlacement, kOp, kPlatform };
template <>
inline constexpr auto kNames<Blame> = std::to_array<std::string_view>({"placement", "op", "platform"});

// Whether it counts in the pass rate.
constexpr bool has_verdict(Status status) {
    return status != Status::kInvalid && status != Status::kNotRun;
}

constexpr bool is_failure(Status status) {
    return has_verdict(status) && status != Status::kPass;
}

// A failure, or a pass that took a second attempt.
constexpr bool went_wrong(Status status, bool unstable) {
    return is_failure(status) || unstable;
}

// An empty string, like an empty optional, is NULL in SQL and null in JSON.
struct Result {
    Status status = Status::kNotRun;
    // Where a failure happened.
    std::optional<Stage> stage{};
    std::string message{};
    std::string rule{};
    std::string rule_kind{};
    // Empty only for an imported result that does not say.
    std::optional<NotRunCause> not_run_cause{};

    std::optional<Blame> blame{};
    // Over the elements that are finite on both sides, against the unrounded reference.
    std::optional<double> pcc{};
    std::optional<double> max_abs_error{};
    // Over the normal inputs whose true result is a normal number, clear of underflow and overflow, and is not lost.
    std::optional<double> max_ulp_error{};
    // How many such inputs gave 0, an infinity or NaN.
    std::optional<std::int64_t> lost{};
    std::optional<std::int64_t> wrong{};
    // Wrong elements with a NaN or an infinity on either side, which the largest errors cannot show.
    std::optional<std::int64_t> wrong_non_finite{};
    // What tt-metal's PCC test would have said.
    std::optional<bool> pcc_pass{};
    // JSON: index, input, got and want of the worst wrong element.
    std::string worst{};
    // JSON: see damage_json.h.
    std::string damage{};
    // The damage's classes, joined by commas, for conditions.
    std::string wrong_classes{};
    // JSON, for a vector that steps through a dtype: [least input, greatest input, largest absolute error, largest ULP
    // error, wrong] for each sign and binade of the normal inputs, in rising order.
    std::string error_curve{};

    // JSON, for a vector that is held to the limit of accuracy: see accuracy_json.h.
    std::string accuracy{};
    // It failed, and then passed in a fresh worker.
    bool unstable = false;
    // JSON: status, stage and message of the first attempt, if there were two.
    std::string first_attempt{};
    // A pass on data that could not have shown a fault.
    bool weak = false;
    std::string warning{};
    // The reason and ticket of the expected failure that excuses it. On a stable pass, that entry is out of date.
    std::string expected{};
    // Empty if there was no room for guards.
    std::optional<bool> guards_adjacent{};
    // Whether the output really lay in poisoned memory.
    std::optional<bool> poisoned{};

    // The worker process of the first attempt, numbered within the run, and how many calls it had taken before.
    std::optional<std::int64_t> worker{};
    std::optional<std::int64_t> position{};
    std::optional<std::int64_t> prepare_us{};
    std::optional<std::int64_t> upload_us{};
    std::optional<std::int64_t> op_us{};
    std::optional<std::int64_t> download_us{};
    std::optional<std::int64_t> judge_us{};
    // With --perf: the op once its kernels are compiled.
    std::optional<std::int64_t> warm_op_us{};
    // How long the device had waited for the host before this vector.
    std::optional<std::int64_t> idle_us{};
    // Whether the device got through the call, and its twin's, without compiling or waiting for a compiler.
    std::optional<bool> kernels_ready{};

    // A hash of the output's bytes.
    std::optional<std::int64_t> output_hash{};
    // For an accuracy vector: its row in `outputs`.
    std::optional<std::int64_t> output_key{};
    // JSON: see loaded_kernels.h. Empty where the device cannot tell them all.
    std::string kernels{};
    // The math thread's Tensix instructions for one tile, over all the programs that the op launched.
    std::optional<std::int64_t> instructions_per_tile{};
    // The run that judged it, where `run --changed` did not run it again.
    std::optional<std::int64_t> carried_from{};
    // JSON: where a recorded program made the call; see call_sites_json.h.
    std::string call_sites{};
    // No column: that row's content, on its way to the database.
    std::string output{};

    bool went_wrong() const { return sweep::went_wrong(status, unstable); }
    // The view `facts` has the same as its column `red`.
    bool is_red() const { return went_wrong() && expected.empty(); }
};

// Calls visit(name, field) for each field. Columns, exports and conditions all follow from this one list, so a change
// here needs a migration (schema.cpp).
template <typename SomeResult, typename Visit>
void for_each_field(SomeResult& result, Visit&& visit) {
    visit("status", result.status);
    visit("stage", result.stage);
    visit("message", result.message);
    visit("rule", result.rule);
    visit("rule_kind", result.rule_kind);
    visit("pcc", result.pcc);
    visit("max_abs_error", result.max_abs_error);
    visit("max_ulp_error", result.max_ulp_error);
    visit("wrong", result.wrong);
    visit("wrong_non_finite", result.wrong_non_finite);
    visit("pcc_pass", result.pcc_pass);
    visit("worst", result.worst);
    visit("damage", result.damage);
    visit("wrong_classes", result.wrong_classes);
    visit("error_curve", result.error_curve);
    visit("unstable", result.unstable);
    visit("first_attempt", result.first_attempt);
    visit("weak", result.weak);
    visit("warning", result.warning);
    visit("expected", result.expected);
    visit("guards_adjacent", result.guards_adjacent);
    visit("poisoned", result.poisoned);
    visit("worker", result.worker);
    visit("position", result.position);
    visit("prepare_us", result.prepare_us);
    visit("upload_us", result.upload_us);
    visit("op_us", result.op_us);
    visit("download_us", result.download_us);
    visit("judge_us", result.judge_us);
    visit("warm_op_us", result.warm_op_us);
    visit("idle_us", result.idle_us);
    visit("not_run_cause", result.not_run_cause);
    visit("blame", result.blame);
    visit("lost", result.lost);
    visit("accuracy", result.accuracy);
    visit("kernels_ready", result.kernels_ready);
    visit("output_hash", result.output_hash);
    visit("output_key", result.output_key);
    visit("kernels", result.kernels);
    visit("instructions_per_tile", result.instructions_per_tile);
    visit("carried_from", result.carried_from);
    visit("call_sites", result.call_sites);
}

// "TT_FATAL at 0x1f: 12 of 64" becomes "TT_FATAL at N: N of N", so that one cause has one text. First line only.
std::string mask_numbers(std::string_view message);

}  // namespace sweep

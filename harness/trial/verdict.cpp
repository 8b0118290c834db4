#include "harness/trial/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/trial/reading.h"
#include "harness/trial/twins.h"
#include "kernels/ops/catalogue.h"
#include "results/conditions/hazards.h"
#include "results/store/damage_json.h"
#include "results/store/simulator_record.h"
#include "results/store/symptom.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

constexpr std::size_t kTwinAttempts = 2;
// No host lacks the memory for a tensor of this size.
constexpr std::int64_t kSmallTensorElements = 1 << 22;

// The two public functions are views of this, so they cannot disagree.
struct Decision {
    Verdict verdict;
    std::optional<Step> missing{};
};

std::string_view first_line(std::string_view text) {
    return text.substr(0, text.find('\n'));
}

Decision no_verdict(std::string_view cause) {
    return {{.not_run_cause = NotRunCause::kHarness, .flaw = {fmt::format("the harness failed: {}", cause)}}};
}

Decision wanting(Step step) {
    return {{.not_run_cause = NotRunCause::kHarness, .flaw = {"a call that judging it takes was not made"}}, step};
}

Decision held_back(std::string_view call, std::string_view reason) {
    return {{.status = Status::kInvalid,
             .flaw = {fmt::format("{} may hang a card, so it needs --allow {}: {}", call, kHazardRule, reason)}}};
}

Decision failure(Status status, const Account& account, std::string words) {
    return {{.status = status, .stage = account.stage, .flaw = {std::move(words)}}};
}

// A simulator's own words do not tell a limit from a fault: a stray read stops it as a missing feature does.
Decision judge_simulator_stop(const Evidence& evidence) {
    const std::optional<PlainTile>& plain = evidence.plain_tile;
    if (!plain) {
        return wanting(Step::kPlainTile);
    }
    const Account& stop = evidence.own->account;
    if (plain->ending == Ending::kLost || plain->ending == Ending::kBadAlloc) {
        return no_verdict(plain->message);
    }
    if (plain->ending != Ending::kSimulatorStop) {
        return failure(Status::kCrash, stop,
                       fmt::format("the simulator stopped, though it can run this op and dtype: {}", stop.message));
    }
    if (plain->ran_before) {
        return failure(Status::kCrash, stop, describe_new_stop(stop.message));
    }
    const Vector& tile = plain->vector;
    const bool any_scalars = same_scalars(tile.params, tile.op->default_scalars());
    const std::string call =
        fmt::format("{}{} in {}", tile.op->name, any_scalars ? "" : " " + params_json(tile), name_of(tile.dtype));
    Verdict limit{.stage = Stage::kOp,
                  .not_run_cause = NotRunCause::kSimulator,
                  .flaw = {fmt::format("the simulator cannot run {}: {}", call, plain->message)}};
    if (plain->message.find("UndefinedBehavior") != std::string::npos) {
        limit.warning =
            fmt::format("{} does something undefined even on a plain tensor, and a card may not say so", call);
    }
    return {std::move(limit)};
}

Decision judge_bad_alloc(const Evidence& evidence) {
    const Account& account = evidence.own->account;
    const bool is_small = evidence.job.vector.shape.elements() <= kSmallTensorElements;
    if (is_small && !evidence.earlier_ending) {
        return wanting(Step::kOwnCall);
    }
    return is_small && evidence.earlier_ending == Ending::kBadAlloc ? failure(Status::kError, account, account.message)
                                                                    : no_verdict(account.message);
}

// What the twins say of an output.
struct TwinFinding {
    std::optional<Step> missing{};
    // Why no twin could be had.
    std::string lack{};
    std::optional<Flaw> difference{};
    // Where two plain calls disagree, the op is at fault whatever the placement.
    std::optional<Blame> blame{};
    std::string warning{};
};

TwinFinding plain_calls_disagree(Flaw difference) {
    difference.words = "two plain calls on the same values disagree: " + difference.words;
    return {.difference = std::move(difference), .blame = Blame::kOp};
}

// With no reference, only more plain calls tell whose fault a difference is. The shared twin has another shape, which
// rightly matters to an op that depends on its elements' places, and to no other.
TwinFinding judge_without_reference(const Evidence& evidence, const Comparand& twin) {
    if (twin.difference && is_plain(evidence.job.vector)) {
        return plain_calls_disagree(*twin.difference);
    }
    const bool shared_differs = evidence.shared_twin && evidence.shared_twin->difference;
    if (!twin.difference && !shared_differs) {
        return {.blame = Blame::kOp};
    }
    if (!evidence.twin_again) {
        return {.missing = Step::kTwinAgain};
    }
    if (evidence.twin_again->difference) {
        return plain_calls_disagree(*evidence.twin_again->difference);
    }
    if (twin.difference) {
        return {.difference = twin.difference, .blame = Blame::kPlacement};
    }
    if (evidence.twin_again->has_values && !evidence.shuffled_twin) {
        return {.missing = Step::kShuffledTwin};
    }
    if (evidence.shuffled_twin && evidence.shuffled_twin->difference) {
        return {.blame = Blame::kOp};
    }
    return plain_calls_disagree(*evidence.shared_twin->difference);
}

TwinFinding judge_twins(const Evidence& evidence) {
    const Job& job = evidence.job;
    if (!job.needs_twin() || !evidence.own->has_values || evidence.own->is_exact) {
        return {};
    }
    const std::optional<Comparand>& shared = evidence.shared_twin;
    if (!shared && has_shared_twin(job.vector)) {
        return {.missing = Step::kSharedTwin};
    }
    if (shared && shared->agrees()) {
        return {.blame = Blame::kOp};
    }
    const std::vector<Comparand>& twins = evidence.twins;
    if (twins.empty() || (costs_process(twins.back().ending) && twins.size() < kTwinAttempts)) {
        return {.missing = Step::kTwin};
    }
    const Comparand& twin = twins.back();
    if (!twin.has_values) {
        const bool differs = shared && shared->difference;
        return {.lack = twin.message,
                .difference = differs ? shared->difference : std::nullopt,
                .blame = differs ? std::optional(Blame::kPlacement) : std::nullopt};
    }
    TwinFinding finding = job.has_reference() ? TwinFinding{.difference = twin.difference,
                                                            .blame = twin.difference ? Blame::kPlacement : Blame::kOp}
                                              : judge_without_reference(evidence, twin);
    const Comparand& first = shared && costs_process(shared->ending) ? *shared : twins.front();
    if (costs_process(first.ending)) {
        finding.warning =
            fmt::format("a call of this op on a plain tensor gave no output, so its twin was run again: {}",
                        first_line(first.message));
    }
    return finding;
}

// Damage to anything but the output's values outranks wrong values, which it may have caused. Returns whether there is
// any.
bool put_first_other_damage(const Reading& reading, const Standard& standard, bool input_changed,
                            std::optional<Flaw>& flaw) {
    bool found = false;
    const auto put_first = [&](std::string_view pattern, const std::string& words, const std::vector<Core>& cores) {
        Flaw& whole = flaw ? *flaw : flaw.emplace();
        whole.words = whole.words.empty() ? words : fmt::format("{}; {}", words, whole.words);
        whole.damage = {
            std::string(pattern), words, cores, whole.damage ? whole.damage->classes : std::vector<std::string>{}, {}};
        found = true;
    };
    const Account& account = reading.account;
    const bool by_elements = standard.method == VerdictMethod::kElements;
    if (input_changed) {
        put_first(kInputChangedPattern, reading.input_change->words, reading.input_change->damage->cores);
    }
    if (!reading.has_values || (by_elements && !account.mismatch.empty())) {
        put_first(kMismatchPattern, account.mismatch.empty() ? "the call gave no values" : account.mismatch, {});
    }
    if (by_elements && !account.trespass.empty()) {
        put_first(kTrespassPattern, account.trespass, account.trespassed_cores);
    }
    return found;
}

Decision judge_answer(const Evidence& evidence) {
    const Job& job = evidence.job;
    const Reading& own = *evidence.own;
    if (own.strays && !evidence.sought_traits && job.traits_dtype()) {
        return wanting(Step::kTraits);
    }
    // An upload and a download may change special values by themselves.
    if (own.input_change && !evidence.round_trip) {
        return wanting(Step::kRoundTrip);
    }
    TwinFinding twins = judge_twins(evidence);
    if (twins.missing) {
        return wanting(*twins.missing);
    }

    std::optional<Flaw> flaw = own.unwritten ? own.unwritten : own.inaccuracy;
    std::optional<Blame> blame = own.is_platforms ? Blame::kPlatform : twins.blame;
    if (twins.difference) {
        // Where the twin is itself inaccurate, only the difference from it shows what the placement did.
        if (!flaw || own.is_platforms || (own.inaccuracy && twins.difference->wrong < flaw->wrong)) {
            flaw = std::move(twins.difference);
        }
        blame = twins.blame;
    }
    // The twin's values say nothing of such damage.
    if (put_first_other_damage(own, job.standard, own.input_change && !evidence.round_trip->agrees(), flaw)) {
        blame.reset();
    }
    if (flaw) {
        return {{.status = Status::kFail,
                 .stage = job.work == Work::kOp ? Stage::kOp : Stage::kDownload,
                 .blame = blame,
                 .flaw = std::move(*flaw)}};
    }

    if (job.needs_twin() && !own.is_exact && !twins.blame) {
        return evidence.twins.back().ending == Ending::kHeldBack
                   ? held_back("its twin", twins.lack)
                   : no_verdict(
                         fmt::format("its twin, the same call on a plain tensor, could not be had: {}", twins.lack));
    }
    if (job.standard.surroundings && !own.account.failed_check.empty()) {
        return evidence.earlier_ending ? no_verdict(own.account.failed_check) : wanting(Step::kOwnCall);
    }
    return {{.status = Status::kPass, .warning = std::move(twins.warning)}};
}

Decision decide_status(const Evidence& evidence) {
    if (!evidence.own) {
        return wanting(Step::kOwnCall);
    }
    const Account& account = evidence.own->account;
    switch (account.ending) {
        case Ending::kAnswered:
            return judge_answer(evidence);
        case Ending::kSimulatorStop:
            return judge_simulator_stop(evidence);
        case Ending::kBadAlloc:
            return judge_bad_alloc(evidence);
        case Ending::kLost:
            return no_verdict(account.message);
        case Ending::kHeldBack:
            return held_back("it", account.message);
        default:
            return failure(status_by_itself(account.ending), account, account.message);
    }
}

// Whether a control went wrong in the way that the verdict says the own call did.
bool fails_alike(const Reading& control, const Evidence& evidence, const Verdict& verdict) {
    const Account& own = evidence.own->account;
    if (control.account.ending != own.ending) {
        return false;
    }
    const auto symptom = [](const Flaw& flaw) {
        return symptom_of({.message = flaw.words, .damage = flaw.damage ? damage_json(*flaw.damage) : ""});
    };
    if (own.ending != Ending::kAnswered) {
        return same_symptom(symptom({control.account.message}), symptom({own.message}));
    }
    const Symptom wanted = symptom(verdict.flaw);
    std::optional<Flaw> flaw = control.unwritten ? control.unwritten : control.inaccuracy;
    put_first_other_damage(control, evidence.job.standard,
                           control.input_change && wanted.damage == kInputChangedPattern, flaw);
    return flaw && same_symptom(symptom(*flaw), wanted);
}

bool is_broken_transfer(const Reading& transfer) {
    const Ending ending = transfer.account.ending;
    return ending == Ending::kAnswered
               ? !transfer.has_values || transfer.inaccuracy || !transfer.account.mismatch.empty()
               : status_by_itself(ending) == Status::kCrash || ending == Ending::kHung;
}

// Returns the step that the blame or the stage still needs.
std::optional<Step> settle_blame(const Evidence& evidence, Verdict& verdict) {
    const Vector& vector = evidence.job.vector;
    std::optional<Blame> blame = std::exchange(verdict.blame, std::nullopt);
    if (!vector.after.empty() && !evidence.alone) {
        return Step::kAlone;
    }
    if (evidence.alone == Status::kPass) {
        const Vector& earlier = vector.after.front();
        verdict.unstable = true;
        verdict.blame = Blame::kPlacement;
        verdict.flaw.words = fmt::format("it passes alone, and not after {} {}: {}", earlier.op->name,
                                         describe(earlier), verdict.flaw.words);
        return std::nullopt;
    }
    if (!blame && !is_plain(vector)) {
        const std::optional<Reading>& twin = evidence.twin_control;
        if (!twin) {
            return Step::kTwinControl;
        }
        if (status_by_itself(twin->account.ending) == Status::kNotRun) {
            verdict.warning = fmt::format("the op is blamed for want of a twin, which could not run: {}",
                                          first_line(twin->account.message));
        } else if (!fails_alike(*twin, evidence, verdict)) {
            blame = Blame::kPlacement;
        }
    }
    if (verdict.status == Status::kFail && (verdict.flaw.wrong > 0 || evidence.round_trip) &&
        blame != Blame::kPlatform) {
        if (!evidence.transfers) {
            return Step::kTransfers;
        }
        if (std::ranges::any_of(*evidence.transfers, is_broken_transfer)) {
            verdict.stage = Stage::kDownload;
            verdict.flaw.words += "; an upload and a download without the op fail too";
        }
    }
    if (blame.value_or(Blame::kOp) == Blame::kOp && find_op("identity").takes(vector.dtype) && !vector.output_dtype) {
        if (!evidence.identity) {
            return Step::kIdentity;
        }
        blame = fails_alike(*evidence.identity, evidence, verdict) ? Blame::kPlatform : Blame::kOp;
    }
    verdict.blame = blame.value_or(Blame::kOp);
    return std::nullopt;
}

Decision decide(const Evidence& evidence) {
    Decision decision = decide_status(evidence);
    if (is_failure(decision.verdict.status) && evidence.job.work == Work::kOp) {
        decision.missing = settle_blame(evidence, decision.verdict);
    }
    return decision;
}

}  // namespace

Verdict verdict_of(const Evidence& evidence) {
    return decide(evidence).verdict;
}

std::optional<Step> missing_from(const Evidence& evidence) {
    return decide(evidence).missing;
}

bool first_attempt_stands(Status first, Status second) {
    return second == first || (!has_verdict(second) && has_verdict(first));
}

Result after_first_attempt(const Result& first, Result second) {
    second.first_attempt = dump_json({{"status", name_of(first.status)},
                                      {"stage", first.stage ? Json(name_of(*first.stage)) : Json()},
                                      {"message", first.message}});
    second.unstable |= second.status == Status::kPass && has_verdict(first.status);
    second.worker = first.worker;
    second.position = first.position;
    return second;
}

Status status_by_itself(Ending ending) {
    switch (ending) {
        case Ending::kAnswered:
            return Status::kFail;
        case Ending::kRefused:
        case Ending::kBadAlloc:
            return Status::kError;
        case Ending::kDeviceFull:
            return Status::kOutOfMemory;
        case Ending::kDied:
        case Ending::kSimulatorStop:
            return Status::kCrash;
        case Ending::kHung:
            return Status::kTimeout;
        case Ending::kLost:
        case Ending::kHeldBack:
            break;
    }
    return Status::kNotRun;
}

Result invalid_result(const Rejection& rejection) {
    return {.status = Status::kInvalid,
            .message = rejection.reason,
            .rule = std::string(rejection.rule),
            .rule_kind = std::string(name_of(rejection.kind))};
}

Result wedging_result(std::string_view symptom) {
    return {
        .status = Status::kCrash,
        .stage = Stage::kOp,
        .message = fmt::format(
            "it leaves the device sick each time, also when it runs alone\nthe health check after it: {}", symptom)};
}

void record_verdict(Verdict verdict, Result& result) {
    result.status = verdict.status;
    result.stage = verdict.stage;
    result.not_run_cause = verdict.not_run_cause;
    result.blame = verdict.blame;
    if (verdict.status == Status::kInvalid) {
        result.rule = kHazardRule;
        result.rule_kind = name_of(RuleKind::kPolicy);
    }
    result.unstable |= verdict.unstable;
    result.weak &= verdict.status == Status::kPass;
    Flaw& flaw = verdict.flaw;
    result.message = std::move(flaw.words);
    if (flaw.wrong > 0) {
        result.wrong = flaw.wrong;
        result.wrong_non_finite = flaw.wrong_non_finite;
        result.worst = std::move(flaw.worst);
    }
    if (flaw.damage) {
        result.damage = damage_json(*flaw.damage);
        result.wrong_classes = fmt::format("{}", fmt::join(flaw.damage->classes, ","));
    }
    if (!verdict.warning.empty()) {
        add_warning(result, verdict.warning);
    }
}

}  // namespace sweep

#include "harness/devices/verdict.h"

#include <fmt/format.h>

#include <cmath>

#include <xxhash.h>
#include "kernels/judge/judge.h"
#include "kernels/judge/other_answers.h"
#include "results/reports/rates.h"
#include "results/store/accuracy_json.h"
#include "results/store/damage_json.h"

namespace sweep {
namespace {

std::string value_text(double value, DType dtype) {
    return fmt::format("{:.{}g}", value, record_of(dtype).digits);
}

// JSON has no NaN and no infinity.
std::string value_json(double value) {
    if (std::isnan(value)) {
        return R"("nan")";
    }
    return std::isinf(value) ? fmt::format(R"("{}")", value) : fmt::format("{}", value);
}

// Fills in the worst element, and returns "at [0,33] on core (1,0): got 0, want 1.67".
std::string describe_worst(const Placement& placement, const Evidence& evidence, std::int64_t index, Result& result) {
    const std::string place = to_string(Shape{placement.shape.coordinates(index)});
    result.worst =
        fmt::format(R"({{"index":{},"input":{},"got":{},"want":{}}})", place, value_json(evidence.input[index]),
                    value_json(evidence.got[index]), value_json(evidence.want[index]));
    const std::vector<Core> cores = placement.shard_cores();
    const std::int64_t shard = placement.shard_of(index);
    const std::string core =
        shard < std::ssize(cores) ? fmt::format(" on core ({},{})", cores[shard].x, cores[shard].y) : "";
    return fmt::format("at {}{}: got {}, want {}", place, core, value_text(evidence.got[index], placement.dtype),
                       value_text(evidence.want[index], placement.dtype));
}

// What is wrong with an output, gravest first.
struct OutputFaults {
    std::vector<std::string> sentences;
    std::optional<Damage> damage;

    void add_values(const Job& job, const Expected& expected, const HostTensor& got, const HostTensor& want,
                    const Judgement& judgement, std::string_view count, Result& result) {
        const Placement placement = job.vector.output_placement();
        const Evidence evidence{placement, expected.input, got, want, judgement.marks};
        damage = describe_damage(evidence);
        sentences = {fmt::format("{} of {} {}", with_commas(judgement.wrong), with_commas(judgement.judged), count),
                     "worst " + describe_worst(placement, evidence, judgement.worst.value(), result), damage->words};
    }

    void put_first(std::string_view pattern, const std::string& words, const std::vector<Core>& cores) {
        sentences.insert(sentences.begin(), words);
        damage = {std::string(pattern), words, cores, damage ? damage->classes : std::vector<std::string>{}, {}};
    }
};

std::string describe_wrong(const Judgement& judgement) {
    return fmt::format("wrong{}, PCC {}",
                       judgement.lost > 0 ? fmt::format(" ({} lost)", with_commas(judgement.lost)) : "",
                       judgement.pcc ? fmt::format("{:.4f}", std::floor(*judgement.pcc * 1e4) / 1e4) : "undefined");
}

void record_accuracy(const Job& job, const Expected& everywhere, const HostTensor& got, Result& result) {
    Accuracy accuracy = measure_accuracy(everywhere, got, job.standard.tolerance, job.vector.op->domain);
    if (job.vector.stimulus.covers_dtype()) {
        result.error_curve = error_curve_json(accuracy.bands);
    }
    std::vector<std::string> stretches;
    stretches.reserve(accuracy.wrong_outside_domain.size());
    for (const auto& [low, high] : accuracy.wrong_outside_domain) {
        stretches.push_back(fmt::format("[{:.4g}, {:.4g}]", low, high));
    }
    if (!stretches.empty()) {
        add_warning(result, fmt::format("{} is inaccurate outside its documented domain, for inputs in {}",
                                        job.vector.op->name, fmt::join(stretches, ", ")));
    }
    result.accuracy = accuracy_json(accuracy);
}

void record_figures(const Judgement& judgement, Result& result) {
    result.pcc = judgement.pcc;
    result.max_abs_error = judgement.max_abs_error;
    result.max_ulp_error = judgement.max_ulp_error;
    result.lost = judgement.lost;
    result.wrong = judgement.wrong;
    result.wrong_non_finite = judgement.wrong_non_finite;
    if (judgement.rounds_to_one_side()) {
        const bool truncates = judgement.rounded_toward_zero > judgement.rounded_away_from_zero;
        add_warning(result, truncates ? "rounding errors are all on one side: toward zero, as if truncated"
                                      : "rounding errors are all on one side: away from zero");
    }
}

// The accuracy question: how far the values are from the true function.
OutputFaults hold_against_reference(const Job& job, Expected expected, const HostTensor& got, Judgement judgement,
                                    const PlatformTraits& traits, Result& result) {
    const Standard& standard = job.standard;
    const bool by_elements = standard.rule == VerdictRule::kElements;
    const double tt_metal_pcc = judgement.tt_metal_pcc;
    const InputSpec spec = job.vector.input_spec();
    const bool measures = (standard.measures_accuracy || job.vector.stimulus.covers_dtype()) &&
                          !is_integer(spec.result_dtype()) && expected.known;
    std::optional<RevisedReference> revised;
    if (job.work == Work::kOp && (measures || (judgement.wrong > 0 && has_other_answers(spec, traits)))) {
        revised.emplace(spec, expected, got, standard.tolerance, traits);
        if (measures) {
            record_accuracy(job, revised->within({}), got, result);
        }
    }
    if (revised && judgement.wrong > 0) {
        Expected other = revised->within(spec.op->domain);
        Judgement second = judge(other, got, standard.tolerance);
        // A vector that is there to try special values fails by the platform's traits too.
        if (second.wrong == 0 && job.vector.stimulus.mixes_special_values()) {
            other = revised.emplace(spec, expected, got, standard.tolerance, PlatformTraits{}).within(spec.op->domain);
            second = judge(other, got, standard.tolerance);
            result.blame = second.wrong > 0 ? std::optional(Blame::kPlatform) : std::nullopt;
        }
        expected = other;
        judgement = std::move(second);
    }

    record_figures(judgement, result);
    if (!expected.known) {
        add_warning(result, fmt::format("{} has no reference, so its accuracy is not judged", spec.op->name));
        result.pcc_pass.reset();
        return {};
    }
    result.pcc_pass = tt_metal_pcc >= kTtMetalLeastPcc;
    const double pcc = by_elements ? judgement.pcc.value_or(1) : tt_metal_pcc;
    const double least_pcc = standard.least_pcc.value_or(by_elements ? -1 : kTtMetalLeastPcc);
    OutputFaults faults;
    if (judgement.wrong > 0 && (by_elements || pcc < least_pcc)) {
        faults.add_values(job, expected, got, expected.want, judgement, describe_wrong(judgement), result);
    } else if (pcc < least_pcc) {
        faults.sentences = {fmt::format("PCC {:.7f} is below {}", pcc, least_pcc)};
    }
    return faults;
}

// The placement question: whether the values are the twin's.
void hold_against_twin(const Job& job, const Expected& expected, const HostTensor& got, const HostTensor& twin,
                       OutputFaults& faults, Result& result) {
    const Judgement difference = compare_bits(got, twin);
    if (difference.wrong == 0) {
        result.blame = result.blame.value_or(Blame::kOp);
        return;
    }
    // Then it is the twin that is wrong, which a plain vector shows.
    if (expected.equals(got)) {
        return;
    }
    // Where the twin is itself inaccurate, only the difference from it shows what the placement did.
    if (faults.sentences.empty() || result.blame == Blame::kPlatform || difference.wrong < result.wrong) {
        faults.add_values(job, expected, got, twin, difference, "differ from the same call on a plain tensor", result);
        result.wrong = difference.wrong;
        result.wrong_non_finite = difference.wrong_non_finite;
    }
    result.blame = Blame::kPlacement;
}

}  // namespace

void add_warning(Result& result, std::string_view warning) {
    result.warning.append(result.warning.empty() ? "" : "; ").append(warning);
}

void warn_of_missing_twin(Result& result, std::string_view cause) {
    add_warning(result, fmt::format("its placement is judged by tolerance alone, because its twin could not run: {}",
                                    cause.substr(0, cause.find('\n'))));
}

std::string describe_trespass(std::string_view place, std::optional<Core> core) {
    return fmt::format("a write out of bounds damaged the neighbouring guard tensor {} {}", place,
                       core ? fmt::format("on core ({},{})", core->x, core->y) : "in DRAM");
}

void give_verdict(const Job& job, const Expected& expected, const Output& output, Judgement judgement,
                  const Oracles& oracles, Result& result) {
    const bool by_elements = job.standard.rule == VerdictRule::kElements;
    const HostTensor& got = output.values;
    const bool has_values = got.data != nullptr;
    OutputFaults faults;
    result.pcc_pass = false;
    if (has_values) {
        faults = hold_against_reference(job, expected, got, std::move(judgement), oracles.traits, result);
    }
    if (oracles.twin.data != nullptr) {
        hold_against_twin(job, expected, got, oracles.twin, faults, result);
    } else if (!oracles.twin_failure.empty() && !expected.equals(got)) {
        warn_of_missing_twin(result, oracles.twin_failure);
    }
    // These two outrank wrong values, which they may have caused. The twin's values say nothing of them.
    if (!output.mismatch.empty() && (by_elements || !has_values)) {
        faults.put_first(kMismatchPattern, output.mismatch, {});
        result.blame.reset();
    }
    if (!output.trespass.empty() && by_elements) {
        faults.put_first(kTrespassPattern, output.trespass, output.trespassed_cores);
        result.blame.reset();
    }

    const bool passed = faults.sentences.empty() && has_values;
    if (has_values && (!passed || job.standard.hashes_output)) {
        result.output_hash = XXH3_64bits(got.data, got.bytes());
    }
    if (passed) {
        result.status = Status::kPass;
        result.blame.reset();
        result.weak = expected.weak;
        return;
    }
    result.status = Status::kFail;
    result.stage = job.work == Work::kOp ? Stage::kOp : Stage::kDownload;
    result.message = fmt::format("{}", fmt::join(faults.sentences, "; "));
    if (faults.damage) {
        result.damage = damage_json(*faults.damage);
        result.wrong_classes = fmt::format("{}", fmt::join(faults.damage->classes, ","));
    }
}

}  // namespace sweep

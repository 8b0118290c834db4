#include "harness/trial/reading.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/formats/formats.h"
#include "kernels/judge/judge.h"
#include "kernels/judge/open_inputs.h"
#include "kernels/judge/other_answers.h"
#include "kernels/judge/residuals.h"
#include "results/reports/rates.h"
#include "results/store/accuracy_json.h"
#include "results/store/outputs.h"

namespace sweep {
namespace {

// JSON has no NaN and no infinity.
std::string value_json(double value) {
    if (std::isnan(value)) {
        return R"("nan")";
    }
    return std::isinf(value) ? fmt::format(R"("{}")", value) : fmt::format("{}", value);
}

// "3 of 1,024 wrong; worst at [0,33] on core (1,0): got 0, want 1.67; ...", with `how` in place of "wrong".
Flaw flaw_of(const MarkedOutput& marked, const Judgement& judgement, std::string_view how) {
    const Placement& placement = marked.placement;
    const std::int64_t index = judgement.worst.value();
    const std::string place = to_string(Shape{placement.shape.coordinates(index)});
    const std::vector<Core> cores = placement.shard_cores();
    const std::int64_t shard = placement.shard_of(index);
    const std::string core =
        shard < std::ssize(cores) ? fmt::format(" on core ({},{})", cores[shard].x, cores[shard].y) : "";
    Damage damage = describe_damage(marked);
    std::string words =
        fmt::format("{} of {} {}; worst at {}{}: got {}, want {}; {}", with_commas(judgement.wrong),
                    with_commas(judgement.judged), how, place, core, value_text(marked.got[index], placement.dtype),
                    value_text(marked.want[index], placement.dtype), damage.words);
    return {std::move(words), std::move(damage), judgement.wrong, judgement.wrong_non_finite,
            fmt::format(R"({{"index":{},"input":{},"got":{},"want":{}}})", place, value_json(marked.input[index]),
                        value_json(marked.got[index]), value_json(marked.want[index]))};
}

std::optional<Flaw> difference_of(const Placement& placement, const HostTensor& input, const HostTensor& got,
                                  const HostTensor& want, std::string_view how, Zeros zeros = Zeros::kSigned) {
    const Judgement difference = compare_bits(got, want, zeros);
    if (difference.wrong == 0) {
        return std::nullopt;
    }
    return flaw_of({placement, input, got, want, difference.marks}, difference, how);
}

std::string describe_wrong(const Judgement& judgement) {
    return fmt::format("wrong{}, PCC {}",
                       judgement.lost > 0 ? fmt::format(" ({} lost)", with_commas(judgement.lost)) : "",
                       judgement.pcc ? fmt::format("{:.4f}", std::floor(*judgement.pcc * 1e4) / 1e4) : "undefined");
}

// Returns the largest error, where it is known more finely than the judge tells it.
std::optional<double> record_accuracy(const Job& job, const Expected& everywhere, const HostTensor& got,
                                      Result& figures) {
    Accuracy accuracy = measure_accuracy(everywhere, got, job.standard.tolerance, job.vector.op->domain);
    // A run has thousands of slices, and each would repeat the bands of the others.
    if (job.vector.stimulus.kind == Stimulus::Kind::kSlice) {
        accuracy.bands.clear();
    } else if (job.vector.stimulus.covers_dtype()) {
        figures.error_curve = error_curve_json(accuracy.bands);
    }
    std::vector<std::string> stretches;
    stretches.reserve(accuracy.wrong_outside_domain.size());
    for (const auto& [low, high] : accuracy.wrong_outside_domain) {
        stretches.push_back(interval_text(low, high, job.vector.dtype));
    }
    if (!stretches.empty()) {
        add_warning(figures, fmt::format("{} is inaccurate outside its documented domain, for inputs in {}",
                                         job.vector.op->name, fmt::join(stretches, ", ")));
    }
    figures.accuracy = accuracy_json(accuracy);
    return accuracy.is_unrounded ? accuracy.max_ulp_error : std::nullopt;
}

void record_errors(const Judgement& judgement, Result& figures) {
    figures.pcc = judgement.pcc;
    figures.max_abs_error = judgement.max_abs_error;
    figures.max_ulp_error = judgement.max_ulp_error;
    figures.lost = judgement.lost;
    figures.wrong = judgement.wrong;
    figures.wrong_non_finite = judgement.wrong_non_finite;
    if (judgement.rounds_to_one_side()) {
        const bool truncates = judgement.rounded_toward_zero > judgement.rounded_away_from_zero;
        add_warning(figures, truncates ? "rounding errors are all on one side: toward zero, as if truncated"
                                       : "rounding errors are all on one side: away from zero");
    }
}

bool keeps_output(const Job& job) {
    constexpr std::int64_t kMostElements = 1 << 20;
    return job.standard.measures_accuracy && job.vector.stimulus.kind != Stimulus::Kind::kSlice &&
           job.vector.shape.elements() <= kMostElements;
}

// The accuracy question: how far the values are from the true function.
void hold_against_reference(const Job& job, Expected expected, const HostTensor& got, const PlatformTraits& traits,
                            Reading& reading, Result& figures) {
    const Standard& standard = job.standard;
    const bool by_elements = standard.method == VerdictMethod::kElements;
    Judgement judgement = judge(expected, got, standard.tolerance);
    reading.strays = judgement.wrong > 0;
    const double tt_metal_pcc = judgement.tt_metal_pcc;
    const InputSpec spec = job.vector.input_spec();
    const bool measures = (standard.measures_accuracy || job.vector.stimulus.covers_dtype()) &&
                          !is_integer(spec.result_dtype()) && expected.known;
    const Expected reference = expected;
    std::optional<RevisedReference> revised;
    std::optional<double> unrounded_error;
    if (job.work == Work::kOp && (measures || (judgement.wrong > 0 && has_other_answers(spec, traits)))) {
        revised.emplace(spec, expected, got, standard.tolerance, traits);
        if (measures) {
            unrounded_error = record_accuracy(job, revised->within({}), got, figures);
        }
    }
    if (job.work == Work::kOp) {
        for (const std::string& open :
             describe_open_inputs(spec, expected, got, standard.tolerance, traits, measures)) {
            add_warning(figures, open);
            reading.strays = true;
        }
    }
    if (revised && judgement.wrong > 0) {
        Expected other = revised->within(spec.op->domain);
        Judgement second = judge(other, got, standard.tolerance);
        // A vector that is there to try special values fails by the platform's traits too.
        if (second.wrong == 0 && job.vector.stimulus.mixes_special_values()) {
            other = revised.emplace(spec, expected, got, standard.tolerance, PlatformTraits{}).within(spec.op->domain);
            second = judge(other, got, standard.tolerance);
            reading.is_platforms = second.wrong > 0;
        }
        expected = other;
        judgement = std::move(second);
    }

    record_errors(judgement, figures);
    figures.max_ulp_error = unrounded_error ? unrounded_error : figures.max_ulp_error;
    if (keeps_output(job) && expected.known) {
        attach_output(figures, encode_residuals(reference, expected, got, standard.tolerance));
    }
    if (!expected.known) {
        add_warning(figures, fmt::format("{} has no reference, so its accuracy is not judged", spec.op->name));
        figures.pcc_pass.reset();
        return;
    }
    figures.pcc_pass = tt_metal_pcc >= kTtMetalLeastPcc;
    const double pcc = by_elements ? judgement.pcc.value_or(1) : tt_metal_pcc;
    const double least_pcc = standard.least_pcc.value_or(by_elements ? -1 : kTtMetalLeastPcc);
    if (judgement.wrong > 0 && (by_elements || pcc < least_pcc)) {
        const Placement placement = job.vector.output_placement();
        reading.inaccuracy = flaw_of({placement, expected.input, got, expected.want, judgement.marks}, judgement,
                                     describe_wrong(judgement));
    } else if (pcc < least_pcc) {
        reading.inaccuracy = {fmt::format("PCC {:.7f} is below {}", pcc, least_pcc)};
    }
}

std::optional<Flaw> find_unwritten(const HostTensor& got) {
    const double poison = poison_value(kPoisonByte, got.dtype);
    // One element may well have that value.
    for (std::int64_t index = 0; index < got.elements; ++index) {
        if (got[index] != poison || got.elements == 1) {
            return std::nullopt;
        }
    }
    const std::string words = "the op wrote nothing: its whole output is as the memory was before";
    return Flaw{words, Damage{"unwritten", words, {}, {}, {}}};
}

}  // namespace

void add_warning(Result& result, std::string_view warning) {
    result.warning.append(result.warning.empty() ? "" : "; ").append(warning);
}

Reading read_answer(const Job& job, const Expected& expected, const Answer& answer, const PlatformTraits& traits,
                    Result& figures) {
    const Account& account = answer.account;
    figures = {.weak = expected.weak,
               .guards_adjacent = account.guards_adjacent,
               .poisoned = account.poisoned,
               .worker = figures.worker,
               .position = figures.position,
               .prepare_us = figures.prepare_us,
               .upload_us = account.costs.upload_us,
               .op_us = account.costs.op_us,
               .download_us = account.costs.download_us,
               .warm_op_us = account.costs.warm_op_us,
               .idle_us = account.costs.idle_us,
               .kernels_ready = account.costs.kernels_ready,
               .instructions_per_tile = answer.instructions_per_tile};
    Reading reading{account};
    if (account.ending != Ending::kAnswered) {
        return reading;
    }
    figures.pcc_pass = false;
    reading.has_values = answer.output.data != nullptr;
    // An empty output has only its shape, dtype and memory to get right.
    if (expected.input.elements == 0) {
        figures.pcc_pass.reset();
        reading.is_exact = true;
        return reading;
    }
    if (reading.has_values) {
        figures.output_hash = content_hash(answer.output.data, answer.output.bytes());
        hold_against_reference(job, expected, answer.output, traits, reading, figures);
        reading.is_exact = job.needs_twin() && expected.equals(answer.output);
        reading.unwritten = expected.known ? std::nullopt : find_unwritten(answer.output);
    }
    if (answer.input.data != nullptr) {
        reading.input_change = difference_of(job.vector.input_placement(), expected.input, answer.input, expected.input,
                                             "elements differ from those that were uploaded");
        if (reading.input_change) {
            reading.input_change->words.insert(0, "the op changed its input: ");
        }
    }
    return reading;
}

Comparand compare_with(const Answer& other, const Placement& placement, const HostTensor& input, const HostTensor& got,
                       Zeros zeros) {
    const Account& account = other.account;
    if (other.output.data == nullptr) {
        return {account.ending, false,
                account.ending == Ending::kAnswered ? "it gave no values: " + account.mismatch : account.message};
    }
    return {account.ending, true, "",
            difference_of(placement, input, got, other.output, "differ from the same call on a plain tensor", zeros)};
}

}  // namespace sweep

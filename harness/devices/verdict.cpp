#include "harness/devices/verdict.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/judge/judge.h"
#include "results/reports/rates.h"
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

std::string curve_json(const std::vector<ErrorBand>& bands) {
    std::vector<std::string> rows;
    rows.reserve(bands.size());
    for (const ErrorBand& band : bands) {
        rows.push_back(fmt::format("[{:.4g},{:.4g},{:.3g},{:.3g},{}]", band.inputs.low, band.inputs.high,
                                   band.max_abs_error, band.max_ulp_error, band.wrong));
    }
    return fmt::format("[{}]", fmt::join(rows, ","));
}

// Fills in the worst element, and returns the sentence about it.
std::string describe_wrong_values(const Placement& placement, const Expected& expected, const HostTensor& got,
                                  const Judgement& judgement, Result& result) {
    const std::int64_t index = judgement.worst.value();
    const std::string place = to_string(Shape{placement.shape.coordinates(index)});
    result.worst =
        fmt::format(R"({{"index":{},"input":{},"got":{},"want":{}}})", place, value_json(expected.input[index]),
                    value_json(got[index]), value_json(expected.want[index]));
    const std::vector<Core> cores = placement.shard_cores();
    const std::int64_t shard = placement.shard_of(index);
    const std::string core =
        shard < std::ssize(cores) ? fmt::format(" on core ({},{})", cores[shard].x, cores[shard].y) : "";
    return fmt::format("{} of {} wrong, PCC {}; worst at {}{}: got {}, want {}", with_commas(judgement.wrong),
                       with_commas(judgement.judged),
                       judgement.pcc ? fmt::format("{:.4f}", std::floor(*judgement.pcc * 1e4) / 1e4) : "undefined",
                       place, core, value_text(got[index], got.dtype), value_text(expected.want[index], got.dtype));
}

void record_figures(const Judgement& judgement, Result& result) {
    result.pcc = judgement.pcc;
    result.max_abs_error = judgement.max_abs_error;
    result.max_ulp_error = judgement.max_ulp_error;
    result.wrong = judgement.wrong;
    result.wrong_non_finite = judgement.wrong_non_finite;
    if (judgement.rounds_to_one_side()) {
        const bool truncates = judgement.rounded_toward_zero > judgement.rounded_away_from_zero;
        result.warning = truncates ? "rounding errors are all on one side: toward zero, as if truncated"
                                   : "rounding errors are all on one side: away from zero";
    }
}

}  // namespace

std::string describe_trespass(std::string_view place, std::optional<Core> core) {
    return fmt::format("a write out of bounds damaged the neighbouring guard tensor {} {}", place,
                       core ? fmt::format("on core ({},{})", core->x, core->y) : "in DRAM");
}

void give_verdict(const Job& job, const Expected& expected, const Output& output, Result& result) {
    const Standard& standard = job.standard;
    const bool by_elements = standard.rule == VerdictRule::kElements;
    const bool has_values = output.values.data != nullptr;
    std::vector<std::string> faults;
    std::optional<Damage> damage;
    result.pcc_pass = false;
    if (has_values) {
        const Judgement judgement = judge(expected, output.values, standard.tolerance);
        record_figures(judgement, result);
        result.pcc_pass = judgement.tt_metal_pcc >= kTtMetalLeastPcc;
        if (job.vector.stimulus.kind == Stimulus::Kind::kExhaustive) {
            result.error_curve = curve_json(error_by_input(expected, output.values, standard.tolerance));
        }
        const double pcc = by_elements ? judgement.pcc.value_or(1) : judgement.tt_metal_pcc;
        const double least_pcc = standard.least_pcc.value_or(by_elements ? -1 : kTtMetalLeastPcc);
        if (judgement.wrong > 0 && (by_elements || pcc < least_pcc)) {
            const Placement placement = job.vector.output_placement();
            damage = describe_damage({placement, expected.input, output.values, expected.want, judgement.marks});
            faults = {describe_wrong_values(placement, expected, output.values, judgement, result), damage->words};
        } else if (pcc < least_pcc) {
            faults = {fmt::format("PCC {:.7f} is below {}", pcc, least_pcc)};
        }
    }
    // These two outrank wrong values, which they may have caused.
    const auto put_first = [&](std::string_view pattern, const std::string& words, const std::vector<Core>& cores) {
        faults.insert(faults.begin(), words);
        damage = {std::string(pattern), words, cores, damage ? damage->classes : std::vector<std::string>{}, {}};
    };
    if (!output.mismatch.empty() && (by_elements || !has_values)) {
        put_first(kMismatchPattern, output.mismatch, {});
    }
    if (!output.trespass.empty() && by_elements) {
        put_first(kTrespassPattern, output.trespass, output.trespassed_cores);
    }

    if (faults.empty() && has_values) {
        result.status = Status::kPass;
        result.weak = expected.weak;
        return;
    }
    result.status = Status::kFail;
    result.stage = job.work == Work::kOp ? Stage::kOp : Stage::kDownload;
    result.message = fmt::format("{}", fmt::join(faults, "; "));
    if (damage) {
        result.damage = damage_json(*damage);
        result.wrong_classes = fmt::format("{}", fmt::join(damage->classes, ","));
    }
}

}  // namespace sweep

#include "results/triage/title.h"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "kernels/formats/formats.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates.h"
#include "results/store/accuracy_json.h"
#include "results/store/damage_json.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

// For a title about several ops, and for one that starts with an op's name.
using Wording = std::pair<std::string_view, std::string_view>;

Wording wording_of(const Failure& failure) {
    // By the status, or for wrong values by the damage.
    static const std::map<std::string_view, Wording> kWordings{
        {"error", {"errors", "throws"}},
        {"out_of_memory", {"out of memory", "runs out of memory"}},
        {"crash", {"crashes", "crashes"}},
        {"timeout", {"hangs", "hangs"}},
        {"unwritten", {"unwritten output", "leaves output unwritten"}},
        {"padding", {"wrong values next to the padding", "is wrong next to the padding"}},
        {kTrespassPattern, {"writes out of bounds", "writes out of bounds"}},
        {kInputChangedPattern, {"a changed input", "changes its input"}},
        {kMismatchPattern, {"the wrong kind of output", "gives the wrong kind of output"}}};
    const Result& result = failure.result;
    const auto found = kWordings.find(result.status == Status::kFail ? std::string_view(failure.symptom.damage)
                                                                     : name_of(result.status));
    return found != kWordings.end() ? found->second
           : result.stage.value_or(Stage::kOp) == Stage::kOp
               ? Wording{"wrong values", "gives wrong values"}
               : Wording{"wrong values from a transfer", "gets wrong values from a transfer"};
}

// The commonest way of failing, and a second that is frequent or that costs the device.
std::string describe_ways(const Members& members, std::string_view Wording::*part) {
    auto ways = group_by(members, wording_of);
    const auto first = ways.extract(largest_of(ways).first);
    std::erase_if(ways, [&](const auto& way) {
        return way.second.size() * 5 < first.mapped().size() && way.second[0]->result.status != Status::kTimeout;
    });
    return fmt::format("{}{}{}", first.key().*part, ways.empty() ? "" : " or ",
                       ways.empty() ? "" : largest_of(ways).first.*part);
}

// An imported element may hold anything, and a NaN or an infinity is a text.
std::optional<double> worst_figure(const Failure& failure, const char* key) {
    const Json worst = Json::parse(failure.result.worst, nullptr, false);
    const Json value = worst.is_object() ? worst.value(key, Json()) : Json();
    if (value.is_string()) {
        return value == "nan" ? std::nan("") : value == "-inf" ? -kInfinity : kInfinity;
    }
    return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

bool has_wrong_normal_inputs(const Failure& failure) {
    return failure.damage && std::ranges::count(failure.damage->classes, "normal") > 0;
}

std::string ulps_text(double ulps) {
    return ulps < 1e6 ? with_commas(std::llround(std::ceil(ulps))) + " ULPs" : fmt::format("{:.2g} ULPs", ulps);
}

// "returns 0", "is off by up to 50 ULPs"
std::string describe_size(const Failure& failure) {
    const Result& result = failure.result;
    const std::optional<double> got = worst_figure(failure, "got");
    const bool mostly_lost = result.lost.value_or(0) * 2 >= result.wrong.value_or(1);
    if (got && mostly_lost && (*got == 0 || !std::isfinite(*got))) {
        return "returns " + value_text(*got == 0 ? 0 : *got, failure.vector.result_dtype());
    }
    // Past this an error in ULPs only says how near the true result is to 0.
    constexpr double kMostTellingUlps = 1e5;
    const bool tells = result.max_ulp_error > kAccuracyUlps && result.max_ulp_error < kMostTellingUlps;
    return tells && !mostly_lost ? "is off by up to " + ulps_text(*result.max_ulp_error) : "is wrong";
}

// "bfloat16 inputs from -87 to -5.03"
std::string describe_wrong_inputs(const Failure& failure) {
    const DType dtype = failure.vector.dtype;
    const auto text = [&](double value) { return value_text(value, dtype); };
    const Damage damage = failure.damage.value_or(Damage{});
    if (!damage.classes.empty() && !has_wrong_normal_inputs(failure)) {
        return fmt::format("{} inputs in {}", listed(damage.classes, "and"), name_of(dtype));
    }
    std::vector<std::string> spans;
    spans.reserve(damage.intervals.size());
    for (const auto& [low, high] : damage.intervals) {
        spans.push_back(low == high ? "of " + text(low) : fmt::format("from {} to {}", text(low), text(high)));
    }
    if (spans.empty() || spans.size() > 2) {
        // The worst element may be a special value, which says nothing of the others.
        const std::optional<double> worst = worst_figure(failure, "input");
        const std::optional<double> example =
            worst && (std::isnormal(static_cast<float>(*worst)) || is_integer(dtype)) ? worst
            : spans.empty() ? parse_accuracy(failure.result.accuracy).value_or(Accuracy{}).worst_input
                            : damage.intervals[0].low;
        return fmt::format("{}{} inputs{}", example ? "" : "some ", name_of(dtype),
                           example ? " such as " + text(*example) : "");
    }
    return fmt::format("{} inputs {}", name_of(dtype), listed(spans, "and"));
}

// The call that most users make: ordinary numbers, the default scalars, the commonest dtype.
const Failure& lead_of(const Members& members) {
    return **std::ranges::min_element(members, {}, [](const Failure* one) {
        return std::tuple(!one->is_measurement(), !has_wrong_normal_inputs(*one),
                          !same_scalars(one->vector.params, one->vector.op->default_scalars()), one->vector.dtype);
    });
}

// The start of a title about the inputs that an op gets wrong, and what may follow if there is room.
std::vector<std::string> tell_inputs(const Finding& finding, const Members& members) {
    const Failure& lead = lead_of(members);
    const Vector& vector = lead.vector;
    const bool is_usual = same_scalars(vector.params, vector.op->default_scalars());
    const std::string subject = finding.ops.size() > 1 ? "The platform"
                                : is_usual             ? lead.op()
                                           : fmt::format("{}({})", lead.op(), describe_params(params_json(vector)));
    std::set<std::string_view> other_dtypes;
    std::ranges::for_each(members, [&](const Failure* one) { other_dtypes.insert(name_of(one->vector.dtype)); });
    other_dtypes.erase(name_of(vector.dtype));
    return {fmt::format("{}{} {} for {}", subject,
                        vector.output_dtype ? fmt::format(" to {}", name_of(*vector.output_dtype)) : "",
                        describe_size(lead), describe_wrong_inputs(lead)),
            other_dtypes.empty() ? "" : fmt::format(" (also in {})", fmt::join(other_dtypes, ", "))};
}

std::vector<std::string> tell_condition(const Finding& finding, const Members& members) {
    const bool of_one_op = finding.ops.size() == 1;
    std::string start = of_one_op ? finding.ops[0] + " " + describe_ways(members, &Wording::second)
                                  : describe_ways(members, &Wording::first);
    if (!of_one_op) {
        start[0] = static_cast<char>(std::toupper(start[0]));
    }
    if (finding.pattern == kMismatchPattern) {
        const bool values_too = std::ranges::any_of(members, [](const Failure* one) { return one->result.wrong > 0; });
        start += values_too ? " and wrong values" : "";
    }
    const std::string& detail = finding.pattern == kMismatchPattern ? finding.damage
                                : finding.damage.empty()            ? finding.message
                                                                    : "";
    return {finding.phrase.empty() ? start : start + " " + finding.phrase,
            of_one_op ? "" : fmt::format(" ({} ops)", finding.ops.size()), detail.empty() ? "" : ": " + detail};
}

// At a space if there is one, and never inside a character.
std::string cut_to(std::string text, std::size_t length) {
    if (text.size() <= length) {
        return text;
    }
    std::size_t end = text.rfind(' ', length - 3);
    for (end = end == std::string::npos ? length - 3 : end; end > 0 && (text[end] & 0xC0) == 0x80;) {
        --end;
    }
    return text.substr(0, end) + "...";
}

}  // namespace

std::string title_of(const Finding& finding, const Members& members) {
    const Failure& lead = lead_of(members);
    const bool follows_inputs =
        twin_fails_too(lead.result.blame) && lead.result.status == Status::kFail && !is_beyond_values(lead.pattern()) &&
        (lead.is_measurement() ||
         (finding.ops.size() == 1 && finding.phrase.empty() && lead.symptom.damage.starts_with("input-")));
    const std::vector<std::string> parts =
        follows_inputs ? tell_inputs(finding, members) : tell_condition(finding, members);
    std::string title = cut_to(printable(parts[0]), kLongestTitle);
    for (const std::string& part : std::span(parts).subspan(1)) {
        title += title.size() + part.size() <= kLongestTitle ? printable(part) : "";
    }
    return title;
}

std::string describe_measurements(const Members& members) {
    std::vector<std::string> parts;
    for (const auto& [dtype, own] : group_by(members, [](const Failure& one) { return one.vector.dtype; })) {
        const Failure* failure = std::ranges::max(
            own, {}, [](const Failure* one) { return std::pair(one->is_measurement(), one->result.wrong); });
        if (!failure->is_measurement()) {
            continue;
        }
        const Result& result = failure->result;
        std::string& part = parts.emplace_back(
            result.wrong > 0 ? fmt::format("{} of {} {} inputs are wrong", with_commas(*result.wrong),
                                           with_commas(failure->vector.shape.elements()), name_of(dtype))
                             : fmt::format("{} in {}", describe_outcome(result.status, result.stage), name_of(dtype)));
        part += result.lost > 0 ? fmt::format(", {} of them lost", with_commas(*result.lost)) : "";
        part += result.max_ulp_error > kAccuracyUlps ? ", by up to " + ulps_text(*result.max_ulp_error) : "";
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace sweep

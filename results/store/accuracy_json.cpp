#include "results/store/accuracy_json.h"

#include <fmt/format.h>
#include <algorithm>

namespace sweep {
namespace {

// With the digits that tell any two inputs apart.
std::string inputs_json(const Interval& inputs) {
    return fmt::format("[{:.9g},{:.9g}]", inputs.low, inputs.high);
}

std::string figure_json(const std::optional<double>& figure) {
    return figure ? fmt::format("{:.9g}", *figure) : "null";
}

template <typename Item, typename Write>
std::string list_json(const std::vector<Item>& items, Write write) {
    std::vector<std::string> texts;
    std::ranges::transform(items, std::back_inserter(texts), write);
    return fmt::format("[{}]", fmt::join(texts, ","));
}

}  // namespace

std::string accuracy_json(const Accuracy& accuracy) {
    const auto band_json = [](const ErrorBand& band) {
        return fmt::format("[{:.4g},{:.4g},{:.4g},{:.4g},{}]", band.inputs.low, band.inputs.high, band.max_ulp_error,
                           band.mean_ulp_error, band.lost);
    };
    return fmt::format(
        R"({{"bands":{},"correctly_rounded":{},"holds":{},"lost_inputs":{},"mean_ulp_error":{},"worst_input":{},)"
        R"("wrong_outside_domain":{}}})",
        list_json(accuracy.bands, band_json), figure_json(accuracy.correctly_rounded),
        accuracy.holds ? inputs_json(*accuracy.holds) : "null", list_json(accuracy.lost_inputs, inputs_json),
        figure_json(accuracy.mean_ulp_error), figure_json(accuracy.worst_input),
        list_json(accuracy.wrong_outside_domain, inputs_json));
}

std::string error_curve_json(const std::vector<ErrorBand>& bands) {
    return list_json(bands, [](const ErrorBand& band) {
        return fmt::format("[{:.4g},{:.4g},{:.3g},{:.3g},{}]", band.inputs.low, band.inputs.high, band.max_abs_error,
                           band.max_ulp_error, band.wrong);
    });
}

}  // namespace sweep

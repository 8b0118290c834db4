#include "results/store/accuracy_json.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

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
        R"("wrong_outside_domain":{}{}}})",
        list_json(accuracy.bands, band_json), figure_json(accuracy.correctly_rounded),
        accuracy.holds ? inputs_json(*accuracy.holds) : "null", list_json(accuracy.lost_inputs, inputs_json),
        figure_json(accuracy.mean_ulp_error), figure_json(accuracy.worst_input),
        list_json(accuracy.wrong_outside_domain, inputs_json), accuracy.is_unrounded ? R"(,"unrounded":true)" : "");
}

std::optional<Accuracy> parse_accuracy(std::string_view text) {
    using Json = nlohmann::json;
    const Json json = Json::parse(text, nullptr, false);
    if (!json.is_object()) {
        return std::nullopt;
    }
    const auto has = [&](const char* key) { return json.contains(key) && !json.at(key).is_null(); };
    const auto figure = [&](const char* key) {
        return has(key) ? std::optional(json.at(key).get<double>()) : std::nullopt;
    };
    const auto interval = [](const Json& ends) { return Interval{ends.at(0), ends.at(1)}; };
    const auto intervals = [&](const char* key) {
        std::vector<Interval> list;
        for (const Json& ends : json.value(key, Json::array())) {
            list.push_back(interval(ends));
        }
        return list;
    };
    try {
        Accuracy accuracy{.is_unrounded = json.value("unrounded", false),
                          .mean_ulp_error = figure("mean_ulp_error"),
                          .worst_input = figure("worst_input"),
                          .correctly_rounded = figure("correctly_rounded"),
                          .lost_inputs = intervals("lost_inputs"),
                          .wrong_outside_domain = intervals("wrong_outside_domain"),
                          .holds = has("holds") ? std::optional(interval(json.at("holds"))) : std::nullopt};
        for (const Json& band : json.at("bands")) {
            accuracy.bands.push_back({.inputs = interval(band),
                                      .max_ulp_error = band.at(2),
                                      .mean_ulp_error = band.at(3),
                                      .lost = band.at(4)});
        }
        return accuracy;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

std::vector<ErrorBand> parse_error_curve(std::string_view text) {
    const nlohmann::json curve = nlohmann::json::parse(text, nullptr, false);
    std::vector<ErrorBand> bands;
    for (const auto& band : curve.is_array() ? curve : nlohmann::json::array()) {
        const auto is_number = [](const nlohmann::json& item) { return item.is_number(); };
        if (band.is_array() && band.size() == 5 && std::all_of(band.begin(), band.end(), is_number)) {
            bands.push_back(
                {.inputs = {band[0], band[1]}, .max_abs_error = band[2], .max_ulp_error = band[3], .wrong = band[4]});
        }
    }
    return bands;
}

std::string error_curve_json(const std::vector<ErrorBand>& bands) {
    return list_json(bands, [](const ErrorBand& band) {
        return fmt::format("[{:.4g},{:.4g},{:.3g},{:.3g},{}]", band.inputs.low, band.inputs.high, band.max_abs_error,
                           band.max_ulp_error, band.wrong);
    });
}

}  // namespace sweep

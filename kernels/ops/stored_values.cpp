#include "kernels/ops/stored_values.h"

#include <fmt/format.h>

#include <deque>
#include <map>
#include <mutex>

namespace sweep {
namespace {

struct ValueTable {
    std::mutex mutex;
    // A deque never moves what it holds.
    std::deque<StoredValue> values;
    std::map<std::pair<ScalarKind, std::string>, std::size_t> places;
};

ValueTable& value_table() {
    static ValueTable table;
    return table;
}

}  // namespace

double store_value(StoredValue value) {
    ValueTable& table = value_table();
    const std::scoped_lock lock(table.mutex);
    const auto [entry, is_new] = table.places.try_emplace({value.kind, value.json}, table.values.size());
    if (is_new) {
        table.values.push_back(std::move(value));
    }
    return static_cast<double>(entry->second);
}

double store_numbers(std::vector<double> numbers) {
    std::string json = "[";
    for (const double number : numbers) {
        json.append(json.size() > 1 ? "," : "").append(number_json(number + 0.0, false));
    }
    return store_value({ScalarKind::kNumbers, json + ']', std::move(numbers)});
}

const StoredValue& stored_value(double place) {
    // A reference asks once for each element.
    thread_local double last_place = kNone;
    thread_local const StoredValue* last = nullptr;
    if (place != last_place) {
        ValueTable& table = value_table();
        const std::scoped_lock lock(table.mutex);
        last = &table.values.at(static_cast<std::size_t>(place));
        last_place = place;
    }
    return *last;
}

std::string number_json(double value, bool integer) {
    if (std::isnan(value)) {
        return "null";
    }
    if (integer) {
        return fmt::format("{}", static_cast<std::int64_t>(value));
    }
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace sweep

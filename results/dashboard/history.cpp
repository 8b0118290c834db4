#include "results/dashboard/history.h"

#include <algorithm>

#include "results/store/series.h"

namespace sweep {
namespace {

std::vector<Night> nights_up_to(Database& database, const Run& run, std::int64_t most) {
    std::vector<Night> nights;
    for (Run& other : series_of(database, run)) {
        if (other.number <= run.number) {
            nights.push_back({.run = std::move(other)});
        }
    }
    nights.erase(nights.begin(), nights.end() - std::min(most, std::ssize(nights)));
    return nights;
}

// Nights share their vectors, so looking each up once is several times faster than joining every result.
class VectorCache {
public:
    struct Entry {
        const std::string* op = nullptr;
        std::vector<Rate>* op_rates = nullptr;
        // Null unless the vector is followed.
        std::string* statuses = nullptr;
    };

    VectorCache(Database& database, History& history)
        : history_(history), find_op_(database, "SELECT op FROM vectors WHERE key = ?") {}

    const Entry& at(VectorKey key) {
        // Nights with different seeds share nothing, and would fill the memory for no gain.
        constexpr std::size_t kMostEntries = 1'000'000;
        if (entries_.size() == kMostEntries) {
            entries_.clear();
        }
        Entry& entry = entries_[key];
        if (entry.op == nullptr) {
            find_op_.bind(1, key);
            find_op_.executeStep();
            auto& [op, rates] =
                *history_.op_rates.try_emplace(find_op_.getColumn(0).getString(), history_.nights.size()).first;
            find_op_.reset();
            const auto followed = history_.statuses.find(key);
            entry = {&op, &rates, followed == history_.statuses.end() ? nullptr : &followed->second};
        }
        return entry;
    }

private:
    History& history_;
    SQLite::Statement find_op_;
    std::unordered_map<VectorKey, Entry> entries_;
};

}  // namespace

std::vector<std::string_view> status_names() {
    std::vector<std::string_view> names(kNames<Status>.begin(), kNames<Status>.end());
    names.emplace_back("unstable");
    return names;
}

std::size_t status_index(Status status, bool unstable) {
    return unstable && status == Status::kPass ? kNames<Status>.size() : static_cast<std::size_t>(status);
}

History read_history(Database& database, const Run& run, std::int64_t nights, const std::vector<VectorKey>& followed) {
    History history{.nights = nights_up_to(database, run, nights)};
    for (const VectorKey key : followed) {
        history.statuses[key].assign(history.nights.size(), ' ');
    }
    VectorCache vectors(database, history);
    SQLite::Statement rows(database,
                           "SELECT vector_key, status, unstable, expected IS NULL, error_curve IS NOT NULL "
                           "FROM results WHERE run = ?");
    for (std::size_t index = 0; index < history.nights.size(); ++index) {
        Night& night = history.nights[index];
        rows.bind(1, night.run.number);
        while (rows.executeStep()) {
            const VectorCache::Entry& vector = vectors.at(rows.getColumn(0).getInt64());
            const auto status = parse_name<Status>("status", rows.getColumn(1).getText());
            const bool unstable = rows.getColumn(2).getInt() != 0;
            night.rate.add(status);
            night.red += went_wrong(status, unstable) ? rows.getColumn(3).getInt() : 0;
            (*vector.op_rates)[index].add(status);
            if (vector.statuses != nullptr) {
                (*vector.statuses)[index] = static_cast<char>('0' + status_index(status, unstable));
            }
            if (rows.getColumn(4).getInt() != 0) {
                history.curve_runs[*vector.op] = night.run.number;
            }
        }
        rows.reset();
    }
    return history;
}

}  // namespace sweep

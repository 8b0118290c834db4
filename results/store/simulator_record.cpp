#include "results/store/simulator_record.h"

#include "results/store/binding.h"
#include "results/store/series.h"

namespace sweep {

SimulatorRecord::SimulatorRecord(Database& database, const Run& like, std::int64_t before) {
    if (like.platform != "simulator") {
        return;
    }
    // Runs of single ops come between the nights, so the latest alone would not do.
    constexpr std::size_t kMostRuns = 64;
    // A crash that a stop did not cause says nothing of the simulator, but only a red night can follow from it.
    SQLite::Statement query(database,
                            "SELECT DISTINCT op, dtype, params, status = 'not_run' FROM facts WHERE run = ? AND "
                            "(status IN ('pass', 'fail', 'crash') OR not_run_cause = 'simulator')");
    std::vector<Run> runs = series_of(database, like);
    std::erase_if(runs, [&](const Run& run) { return run.platform != "simulator" || run.number >= before; });
    for (std::size_t age = 0; age < std::min(runs.size(), kMostRuns); ++age) {
        ByOpAndDtype of_run;
        query.bind(1, runs[runs.size() - 1 - age].number);
        while (query.executeStep()) {
            std::string op;
            std::string dtype;
            std::string params;
            bool is_limit = false;
            read_row(query, op, dtype, params, is_limit);
            Runs& found = of_run[{op, dtype}];
            found.met_limit |= is_limit;
            if (!is_limit) {
                found.params.insert(params);
            }
        }
        query.reset();
        runs_.merge(of_run);
    }
}

bool SimulatorRecord::has_run(const Vector& vector) const {
    const auto found = runs_.find({std::string(vector.op->name), std::string(name_of(vector.dtype))});
    return found != runs_.end() &&
           (found->second.params.contains(params_json(vector)) ||
            (!found->second.met_limit && same_scalars(vector.params, vector.op->default_scalars())));
}

std::string describe_new_stop(std::string_view words) {
    return "the simulator stopped, though it has run this op and dtype in this series: " + std::string(words);
}

}  // namespace sweep

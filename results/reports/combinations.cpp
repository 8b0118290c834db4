#include "results/reports/combinations.h"

#include <map>

#include "sweeps/vector/forms.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {

Combinations combinations_in(Database& database, std::int64_t run) {
    // These facts decide a vector's forms, so one vector of each group stands for it.
    SQLite::Statement query(database, R"(
SELECT judged, (SELECT vector FROM vectors WHERE key = example) FROM (
    SELECT max(status != 'not_run') AS judged, min(vector_key) AS example FROM facts
    WHERE run = ? AND status != 'invalid'
    GROUP BY printf('%s%s%s%s%s%s%s%s%s%s%s%s%d%d%d%d%d%d%d%d', layout, memory, buffer, output_memory, output_buffer,
        output_relation, orientation, output_orientation, dtype, output, tile, sub_cores, output_dtype_differs, uneven,
        output_uneven, padded, grid_offset, grid_ranges > 1, coalesce(shard_width, width) % 32 = 0,
        coalesce(output_shard_width, width) % 32 = 0)))");
    query.bind(1, run);
    std::map<Combination, bool> is_judged;
    while (query.executeStep()) {
        const bool judged = query.getColumn(0).getInt() != 0;
        for (const Combination one : combinations_of(forms_of(parse_vector_text(query.getColumn(1).getString())))) {
            is_judged[one] |= judged;
        }
    }
    Combinations all;
    for (const auto& [one, judged] : is_judged) {
        (judged ? all.judged : all.unjudged).push_back(describe_combination(one));
    }
    return all;
}

}  // namespace sweep

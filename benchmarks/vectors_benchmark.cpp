// Generating, checking and ordering vectors.
#include <benchmark/benchmark.h>

#include <unordered_set>
#include "kernels/ops/catalogue.h"
#include "results/conditions/rule_book.h"
#include "sweeps/suites/coverage_order.h"
#include "sweeps/suites/selection.h"

namespace sweep {
namespace {

// Every op's nightly suite, seed after seed, with all that a run does first: the id, the duplicate check and the rules.
void generate_and_check(benchmark::State& state) {
    const RuleBook book;
    std::int64_t count = 0;
    std::int64_t legal = 0;
    while (state.KeepRunning()) {
        std::unordered_set<VectorId> seen;
        count = legal = 0;
        for (std::size_t i = 0; count < state.range(0); ++i) {
            const Selection selection{.ops = {std::string(catalogue()[i % catalogue().size()].name)},
                                      .seed = static_cast<std::int64_t>(i / catalogue().size())};
            select_vectors(selection, [&](Vector&& vector) {
                if (seen.insert(vector_id(vector)).second) {
                    ++count;
                    legal += book.check(vector) ? 0 : 1;
                }
            });
        }
    }
    state.counters["vectors"] = static_cast<double>(count);
    state.counters["legal"] = static_cast<double>(legal);
}
BENCHMARK(generate_and_check)->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

void order_every_nightly(benchmark::State& state) {
    std::vector<Vector> vectors;
    select_vectors({.all = true}, [&](Vector&& vector) { vectors.push_back(std::move(vector)); });
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(coverage_order(vectors, 0));
    }
    state.counters["vectors"] = static_cast<double>(vectors.size());
}
BENCHMARK(order_every_nightly)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace sweep

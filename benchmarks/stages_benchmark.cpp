// Each stage of a vector on the host, in bytes of the host tensor a second, beside a memcpy of the same size.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "harness/devices/model/launch.h"
#include "harness/devices/model/transfer.h"
#include "kernels/catalogue.h"
#include "kernels/judge.h"
#include "kernels/reference.h"
#include "results/runs.h"
#include "results/store.h"
#include "sweeps/vector_json.h"

namespace sweep {
namespace {

// Half a million elements on 16 cores: the mean size of tt-metal's sweep. It has been through the model once.
struct Bench {
    explicit Bench(DType dtype) : vector(make_vector(dtype)) {
        upload(expected.input.data, input);
        run_kernel();
        download(output, host.data(), {chips().front()});
    }

    static Vector make_vector(DType dtype) {
        Vector vector = parse_vector_text(R"({"op": "hardswish", "shape": [1024, 512],
            "memory": {"strategy": "BLOCK", "orientation": "ROW_MAJOR", "grid": {"y": 4, "x": 4}}})");
        vector.dtype = dtype;
        return vector;
    }

    void run_kernel() const {
        launch(vector, {vector.params, true}, std::bind_front(&DeviceTensor::shard, &input), output, {});
    }

    void compare() const {
        const HostTensor got{host.data(), vector.dtype, expected.input.elements};
        benchmark::DoNotOptimize(judge(expected, got, vector.op->tolerance_for(vector.dtype)));
    }

    Vector vector;
    Oracle oracle;
    Expected expected = oracle.expect(vector.input_spec(), vector.shape);
    DeviceMemory memory{{chips().front()}};
    DeviceTensor input = memory.allocate(vector.input_placement(), 0, 0);
    DeviceTensor output = memory.allocate(vector.input_placement(), 0, 1);
    std::vector<std::byte> host = std::vector<std::byte>(expected.input.bytes());
    std::vector<float> want = std::vector<float>(expected.input.elements);
    Reference reference;
};

void stage(benchmark::State& state, void (*step)(Bench&)) {
    const auto dtype = static_cast<DType>(state.range(0));
    Bench bench(dtype);
    while (state.KeepRunning()) {
        step(bench);
        benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * bench.expected.input.bytes());
    state.SetLabel(std::string(name_of(dtype)));
}

void each_format(benchmark::internal::Benchmark* benchmark) {
    for (const DType dtype : {DType::kBfloat16, DType::kBfloat8B, DType::kBfloat4B, DType::kFloat32}) {
        benchmark->Arg(static_cast<std::int64_t>(dtype));
    }
    benchmark->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(stage, memcpy, [](Bench& bench) {
    std::memcpy(bench.host.data(), bench.expected.input.data, bench.host.size());
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, generate, [](Bench& bench) {
    generate_input(bench.vector.input_spec(), 0, bench.expected.input.elements, bench.host.data());
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, reference, [](Bench& bench) {
    bench.reference.choose(bench.vector.input_spec());
    bench.reference.apply(bench.expected.input.data, bench.expected.input.elements, bench.want.data());
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, pack_and_tilize, [](Bench& bench) {
    upload(bench.expected.input.data, bench.input);
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, kernel, [](Bench& bench) { bench.run_kernel(); })->Apply(each_format);

BENCHMARK_CAPTURE(stage, unpack_and_untilize, [](Bench& bench) {
    download(bench.output, bench.host.data(), {chips().front()});
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, compare_new_output, [](Bench& bench) {
    bench.expected.precedents = nullptr;
    bench.compare();
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, compare_known_output, [](Bench& bench) { bench.compare(); })->Apply(each_format);

// A new vector and its result, 1,000 to a commit.
void sqlite_writes(benchmark::State& state) {
    constexpr std::int64_t kBatch = 1000;
    const auto folder = std::filesystem::temp_directory_path() / ("sweep-benchmark-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    {
        Database database = open_database(folder / "sweep.db", IfMissing::kCreate);
        Run run{.device = "model"};
        create_run(database, run);
        ResultWriter writer(database);
        Vector vector = Bench::make_vector(DType::kBfloat16);
        while (state.KeepRunningBatch(kBatch)) {
            WriteTransaction transaction(database);
            for (std::int64_t i = 0; i < kBatch; ++i) {
                ++vector.seed;
                writer.put(run.number, writer.add_vector(vector), {.status = Status::kPass, .pcc = 0.9999});
            }
            transaction.commit();
        }
    }
    state.SetItemsProcessed(state.iterations());
    state.SetBytesProcessed(static_cast<std::int64_t>(std::filesystem::file_size(folder / "sweep.db")));
    std::filesystem::remove_all(folder);
}
BENCHMARK(sqlite_writes)->Unit(benchmark::kMicrosecond)->UseRealTime();

}  // namespace
}  // namespace sweep

// Each stage of a vector on the host, in bytes of the host tensor a second, beside a memcpy of the same size.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "harness/devices/model/launch.h"
#include "harness/devices/model/transfer.h"
#include "kernels/judge/judge.h"
#include "kernels/judge/reference.h"
#include "kernels/ops/catalogue.h"
#include "results/store/runs.h"
#include "results/store/store.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Half a million elements on 16 cores: the mean size of tt-metal's sweep. It has been through the model once.
struct TrialBudget {
    explicit TrialBudget(DType dtype) : vector(make_vector(dtype)) {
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

void stage(benchmark::State& state, void (*step)(TrialBudget&)) {
    const auto dtype = static_cast<DType>(state.range(0));
    TrialBudget trials(dtype);
    while (state.KeepRunning()) {
        step(trials);
        benchmark::ClobberMemory();
    }
    state.SetBytesProcessed(state.iterations() * trials.expected.input.bytes());
    state.SetLabel(std::string(name_of(dtype)));
}

void each_format(benchmark::internal::Benchmark* benchmark) {
    for (const DType dtype : {DType::kBfloat16, DType::kBfloat8B, DType::kBfloat4B, DType::kFloat32}) {
        benchmark->Arg(static_cast<std::int64_t>(dtype));
    }
    benchmark->Unit(benchmark::kMicrosecond);
}

BENCHMARK_CAPTURE(stage, memcpy, [](TrialBudget& trials) {
    std::memcpy(trials.host.data(), trials.expected.input.data, trials.host.size());
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, generate, [](TrialBudget& trials) {
    generate_input(trials.vector.input_spec(), 0, trials.expected.input.elements, trials.host.data());
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, reference, [](TrialBudget& trials) {
    trials.reference.choose(trials.vector.input_spec());
    trials.reference.apply(trials.expected.input.data, trials.expected.input.elements, trials.want.data());
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, pack_and_tilize, [](TrialBudget& trials) {
    upload(trials.expected.input.data, trials.input);
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, kernel, [](TrialBudget& trials) { trials.run_kernel(); })->Apply(each_format);

BENCHMARK_CAPTURE(stage, unpack_and_untilize, [](TrialBudget& trials) {
    download(trials.output, trials.host.data(), {chips().front()});
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, compare_new_output, [](TrialBudget& trials) {
    trials.expected.precedents = nullptr;
    trials.compare();
})->Apply(each_format);

BENCHMARK_CAPTURE(stage, compare_known_output, [](TrialBudget& trials) { trials.compare(); })->Apply(each_format);

// A new vector and its result, 1,000 to a commit.
void sqlite_writes(benchmark::State& state) {
    constexpr std::int64_t kBatch = 1000;
    const auto folder = std::filesystem::temp_directory_path() / ("sweep-benchmark-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    {
        Database database = open_database(folder / "sweep.db", Access::kCreate);
        Run run{.device = "model"};
        create_run(database, run);
        ResultWriter writer(database);
        Vector vector = TrialBudget::make_vector(DType::kBfloat16);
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

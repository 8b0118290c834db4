#include "harness/devices/model/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "harness/devices/model/launch.h"
#include "harness/devices/model/transfer.h"
#include "harness/devices/stopwatch.h"
#include "kernels/formats/formats.h"
#include "kernels/judge/damage.h"
#include "kernels/judge/reference.h"
#include "shard_spec/rules.h"

namespace sweep {
namespace {

constexpr std::int64_t kGuardBytes = 64;
constexpr auto kGuard = [] {
    std::array<std::byte, kGuardBytes> bytes{};
    bytes.fill(std::byte{0xA5});
    return bytes;
}();

void place_guards(const DeviceTensor& tensor) {
    for (const Region& region : tensor.regions) {
        std::memcpy(region.start - kGuardBytes, kGuard.data(), kGuardBytes);
        std::memcpy(region.start + tensor.region_bytes, kGuard.data(), kGuardBytes);
    }
}

void check_guards(const DeviceTensor& tensor, std::string_view name, Account& account) {
    const bool in_l1 = tensor.placement.memory.buffer == Buffer::kL1;
    for (const auto& [start, core] : tensor.regions) {
        const bool before = std::memcmp(start - kGuardBytes, kGuard.data(), kGuardBytes) != 0;
        if (!before && std::memcmp(start + tensor.region_bytes, kGuard.data(), kGuardBytes) == 0) {
            continue;
        }
        if (account.trespass.empty()) {
            account.trespass = describe_trespass(fmt::format("{} the {}", before ? "before" : "after", name),
                                                 in_l1 ? std::optional(core) : std::nullopt);
        }
        if (in_l1) {
            account.trespassed_cores.push_back(core);
        }
    }
}

// The model lays out interleaved tensors and two-dimensional L1 shards, with the usual tiles and padding. Other shards
// that cut the tensor in two dimensions are blocks in DRAM, so that a planted fault meets them too. The rest is
// interleaved there.
Placement laid_out(const Placement& asked) {
    const bool flat =
        !asked.is_nd() || (asked.shard_depth() == 1 && (asked.shape.batches() == 1 || asked.remainder().height == 0));
    if (asked.tile != kUsualTile || asked.extra_padding != Extent{} || !flat) {
        return {asked.shape, asked.dtype, asked.layout, Memory{}};
    }
    if (!asked.is_nd()) {
        return asked;
    }
    const Sharding blocks{.strategy = Strategy::kBlock, .grid = asked.sharding().grid, .shard_shape = asked.shard};
    return {asked.shape, asked.dtype, asked.layout, {Buffer::kDram, blocks}};
}

// The host computes an op whose output has another dtype.
void convert(const Vector& vector, const Program& program, const DeviceTensor& output, std::byte* host,
             const Faults& faults) {
    InputSpec spec = vector.input_spec();
    spec.scalars = program.scalars;
    Reference reference;
    reference.choose(spec);
    const Shape& shape = vector.shape;
    std::vector<float> inputs(shape.elements());
    std::vector<float> values(shape.elements());
    const Chunk chunk{vector, inputs, values, kTileSide};
    unpack_elements(vector.dtype, host, shape.elements(), inputs.data());
    for (const auto& fault : faults) {
        fault->before_kernel(chunk);
    }
    // Packing would lose a NaN's payload.
    if (vector.op->conversion != Conversion::kBits) {
        pack_elements(vector.dtype, inputs.data(), shape.elements(), host);
    }
    reference.apply(host, shape.elements(), values.data());
    for (std::int64_t row = 0; vector.op->kept_columns != nullptr && row < shape.rows(); ++row) {
        keep_columns(spec, shape, row, &values[row * shape.width()]);
    }
    for (const auto& fault : faults) {
        fault->before_store(chunk);
    }
    pack_elements(vector.result_dtype(), values.data(), shape.elements(), host);
    upload(host, output);
}

bool lie_alike(const DeviceTensor& input, const DeviceTensor& output) {
    return input.placement.is_sharded_in_l1() && output.placement.is_sharded_in_l1() &&
           input.placement.shard == output.placement.shard &&
           std::ranges::equal(input.regions, output.regions, {}, &Region::core, &Region::core);
}

}  // namespace

Model::Model(const Chip& chip, const std::string& runtime, Faults faults, ModelStatus& status)
    : rules_{chip, runtime}, faults_(std::move(faults)), status_(status), memory_(rules_.limits()) {
    for (const TensorRule& policy : tensor_policy_rules()) {
        rules_.allowed.emplace(policy.name);
    }
    for (const std::string_view rule : rule_names()) {
        if (std::ranges::any_of(faults_, [&](const auto& fault) { return fault->ignores_rule(rule); })) {
            rules_.allowed.emplace(rule);
        }
    }
}

void Model::enter(Stage stage, const Vector& vector) {
    status_.stage = static_cast<int>(stage);
    for (const auto& fault : faults_) {
        fault->before_stage(stage, vector);
    }
}

void Model::check_rules(const Vector& vector) const {
    if (const std::optional<Rejection> rejection = rules_.check(vector)) {
        throw Refusal(rejection->reason);
    }
}

void Model::call_op(const Vector& vector, const DeviceTensor& input, const DeviceTensor& output, std::byte* host) {
    Program program{vector.op->in_effect(vector.params), lie_alike(input, output)};
    for (const auto& fault : faults_) {
        fault->before_launch(vector, output, program);
    }
    if (vector.result_dtype() != vector.dtype) {
        download(input, host, rules_.limits());
        convert(vector, program, output, host, faults_);
    } else if (program.no_copy) {
        const auto on_own_core = [&](std::int64_t shard) {
            return memory_.l1(output.regions[shard].core) + input.address;
        };
        launch(vector, program, on_own_core, output, faults_);
    } else if (!input.placement.is_sharded() && !output.placement.is_sharded()) {
        launch(vector, program, std::bind_front(&DeviceTensor::shard, &input), output, faults_);
    } else {
        download(input, host, rules_.limits());
        upload(host, output);
        launch(vector, program, std::bind_front(&DeviceTensor::shard, &output), output, faults_);
    }
    for (const auto& fault : faults_) {
        fault->after_launch(input, output, status_.board);
    }
}

void Model::run_on_device(const ModelOrder& order, const std::byte* inputs, std::byte* outputs, Account& account) {
    const auto& [vector, terms] = order;
    std::byte* host = outputs + terms.output_offset;
    Costs& costs = account.costs;
    Stopwatch stopwatch;
    enter(Stage::kUpload, vector);
    check_rules(vector.tensor());
    if (vector.shape.elements() == 0) {
        if (terms.work == Work::kOp) {
            enter(Stage::kOp, vector);
            check_rules(vector);
        }
        return;
    }
    Placement source = laid_out(vector.input_placement());
    Placement target = laid_out(vector.output_placement());
    const std::int64_t l1_bytes = source.l1_bytes(rules_.chip) + target.l1_bytes(rules_.chip);
    const bool guarded = terms.work == Work::kOp && l1_bytes + 4 * kGuardBytes <= memory_.free_l1_bytes();
    const std::int64_t margin = guarded ? kGuardBytes : 0;
    const DeviceTensor uploaded = memory_.allocate(std::move(source), margin, 0);
    upload(inputs + terms.input_offset, uploaded);
    costs.upload_us = stopwatch.lap_us();

    std::optional<DeviceTensor> output;
    if (terms.work == Work::kOp) {
        enter(Stage::kOp, vector);
        check_rules(vector);
        // The model's output is always a new tensor, so one in place may have to do without L1.
        const bool fits = vector.output != OutputMode::kInPlace || guarded;
        output = memory_.allocate(fits ? std::move(target) : Placement(vector.shape, vector.dtype, vector.layout, {}),
                                  margin, 1);
        for (const Region& region : output->regions) {
            std::memset(region.start, std::to_integer<int>(terms.poison), output->region_bytes);
        }
        account.poisoned = true;
        if (guarded) {
            place_guards(uploaded);
            place_guards(*output);
            account.guards_adjacent = true;
        }
        *costs.upload_us += stopwatch.lap_us();
        call_op(vector, uploaded, *output, host);
        costs.op_us = stopwatch.lap_us();
        if (terms.perf) {
            call_op(vector, uploaded, *output, host);
            costs.warm_op_us = stopwatch.lap_us();
        }
    }

    enter(Stage::kDownload, vector);
    const DeviceTensor& last = output ? *output : uploaded;
    for (const auto& fault : faults_) {
        fault->before_download(last, status_.board);
    }
    download(last, host, rules_.limits());
    if (terms.read_back_offset >= 0) {
        download(uploaded, outputs + terms.read_back_offset, rules_.limits());
    }
    if (guarded) {
        check_guards(last, "output", account);
        check_guards(uploaded, "input", account);
    }
    costs.download_us = stopwatch.lap_us();
}

Account Model::run(const ModelOrder& order, const std::byte* inputs, std::byte* outputs) {
    Account account;
    try {
        run_on_device(order, inputs, outputs, account);
        account.ending = Ending::kAnswered;
    } catch (const Refusal& refusal) {
        account.ending = dynamic_cast<const OutOfMemory*>(&refusal) != nullptr ? Ending::kDeviceFull : Ending::kRefused;
        account.stage = static_cast<Stage>(status_.stage.load());
        account.message = refusal.what();
    }
    if (std::ranges::all_of(faults_, &Fault::frees_memory)) {
        memory_.free_all();
    }
    status_.stage = ModelStatus::kOutsideDevice;
    return account;
}

}  // namespace sweep

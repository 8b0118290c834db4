#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/cli/command.h"
#include "harness/cli/flags/rule_flags.h"
#include "harness/cli/flags/selection_flags.h"
#include "harness/cli/text/core_picture.h"
#include "harness/devices/ttnn/request.h"
#include "harness/investigate/python_calls.h"
#include "shard_spec/rules.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

// The runtime would place the tensor, whatever an op or our policy says of it.
bool can_be_placed(const Placement& placement, const RuleBook& book) {
    return std::ranges::none_of(tensor_runtime_rules(), [&](const TensorRule& rule) {
        return !book.allowed.contains(rule.name) && rule.check(placement, book.limits()).has_value();
    });
}

std::string explain_as_json(const Vector& vector, VectorId id, const RuleBook& book) {
    const Placement input = vector.input_placement();
    const std::optional<Rejection> rejection = book.check(vector);
    const bool placed = can_be_placed(input, book);
    const auto pair_if = [](bool known, std::int64_t first, std::int64_t second) {
        return known ? Json::array({first, second}) : Json();
    };
    Json cores = placed && input.is_sharded() ? Json::array() : Json();
    for (const Core& core : placed ? input.shard_cores() : std::vector<Core>{}) {
        cores.push_back({{"x", core.x}, {"y", core.y}});
    }
    return dump_json({
               {"id", id_text(id)},
               {"vector", parse_json(canonical_json(vector))},
               {"rule", rejection ? Json(rejection->rule) : Json()},
               {"rule_kind", rejection ? Json(name_of(rejection->kind)) : Json()},
               {"reason", rejection ? Json(rejection->reason) : Json()},
               {"physical_shape", Json::array({input.physical.height, input.physical.width})},
               {"shard_shape", pair_if(input.is_sharded(), input.shard.height, input.shard.width)},
               {"shards", pair_if(input.is_sharded(), input.shards_down, input.shards_across)},
               {"cores", std::move(cores)},
               {"l1_bytes", placed ? Json(input.l1_bytes(book.chip)) : Json()},
               {"lowering", vector.op != nullptr ? Json(describe_lowering(vector)) : Json()},
               {"python", vector.op != nullptr ? Json(python_upload(vector) + python_call(vector)) : Json()},
               {"request", vector.op != nullptr ? describe_call(vector, Work::kOp, book.release()) : Json()},
           }) +
           '\n';
}

std::string explain_placement(std::string_view label, const Placement& placement, const RuleBook& book) {
    std::string text =
        fmt::format("  {:<9} {}x{} physically, in ", label, placement.physical.height, placement.physical.width);
    if (placement.is_sharded()) {
        text += fmt::format("{}x{} shards: {} down and {} across, for {} cores", placement.shard.height,
                            placement.shard.width, placement.shards_down, placement.shards_across,
                            placement.sharding().grid.core_count());
        if (const Extent rest = placement.remainder(); placement.is_uneven()) {
            text += fmt::format("; the last holds {}x{}", rest.height > 0 ? rest.height : placement.shard.height,
                                rest.width > 0 ? rest.width : placement.shard.width);
        }
    } else {
        text += fmt::format("{} pages of {} bytes, interleaved in {}", placement.shard_count(), placement.page_bytes(),
                            name_of(placement.memory.buffer));
    }
    text += '\n';
    if (can_be_placed(placement, book) && placement.memory.buffer == Buffer::kL1) {
        text += fmt::format("  {:<9} {} of {} bytes of L1 on each core\n", "", placement.l1_bytes(book.chip),
                            book.limits().usable_l1_bytes());
        text += draw_cores(placement, book.chip);
    }
    return text;
}

std::string explain_as_text(const Vector& vector, VectorId id, const RuleBook& book) {
    std::string text =
        fmt::format("{} {}  {}\n", vector.op != nullptr ? vector.op->name : "tensor", short_id(id), describe(vector));
    if (const std::optional<Rejection> rejection = book.check(vector)) {
        text +=
            fmt::format("  invalid   {} rule {}: {}\n", name_of(rejection->kind), rejection->rule, rejection->reason);
    } else {
        text += fmt::format("  legal     on {} with TT-NN {}\n", book.chip.name, book.runtime);
    }
    if (vector.op != nullptr) {
        text += fmt::format("  lowering  {}\n", describe_lowering(vector));
    }
    text += explain_placement("input", vector.input_placement(), book);
    if (vector.output_memory || vector.result_dtype() != vector.dtype) {
        text += explain_placement("output", vector.output_placement(), book);
    }
    return text + '\n';
}

class Explain : public Command {
public:
    void declare(Flags& flags) override {
        selection_.declare(flags);
        rules_.declare(flags);
        flags.add("--json", json_, "A line of JSON for each vector");
        choice_.declare_database(flags);
    }

    ExitStatus run() override {
        selection_.read_ops();
        const RuleBook book = rules_.resolve();
        selection_.selection.op_is_optional = true;
        // Line n of the answer is about line n of the file.
        selection_.keep_duplicates = !selection_.selection.vector_files.empty();
        selection_.for_each(book.chip, choice_.database, rules_.run_facts(), [&](Vector&& vector, VectorId id) {
            fmt::print("{}", json_ ? explain_as_json(vector, id, book) : explain_as_text(vector, id, book));
        });
        return kExitOk;
    }

private:
    SelectionFlags selection_;
    RuleFlags rules_;
    RunChoice choice_;
    bool json_ = false;
};

const Registration<Explain> kExplain(
    "explain", "Without a device: each vector's shards, cores, L1 use and the rule that it breaks");

}  // namespace
}  // namespace sweep

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/cli/flags/rule_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/selection_flags.h"
#include "harness/cli/text/core_picture.h"
#include "harness/cli/text/known_text.h"
#include "harness/devices/ttnn/request.h"
#include "harness/investigate/python_calls.h"
#include "results/reports/wording.h"
#include "shard_spec/rules.h"
#include "sweeps/import/call_sites.h"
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

// What is said of a vector beside its geometry.
struct CallNotes {
    std::vector<std::string> sites{};
    std::vector<KnownFault> faults{};
};

std::string explain_as_json(const Vector& vector, VectorId id, const RuleBook& book, const CallNotes& notes) {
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
    Json json = known_faults_json(notes.faults);
    json.update({
        {"call_sites", notes.sites},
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
    });
    return dump_json(json) + '\n';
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

std::string explain_as_text(const Vector& vector, VectorId id, const RuleBook& book, const CallNotes& notes) {
    std::string text =
        fmt::format("{} {}  {}\n", vector.op != nullptr ? vector.op->name : "tensor", short_id(id), describe(vector));
    if (!notes.sites.empty()) {
        text += fmt::format("  called at {}\n", printable(name_call_sites(notes.sites)));
    }
    if (const std::optional<Rejection> rejection = book.check(vector)) {
        text +=
            fmt::format("  invalid   {} rule {}: {}\n", name_of(rejection->kind), rejection->rule, rejection->reason);
    } else {
        text += fmt::format("  legal     on {} with TT-NN {}\n", book.chip.name, book.runtime);
    }
    text += format_known_faults(notes.faults);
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
        flags.add("--known", known_files_, "A file of expected failures, in place of the shipped ones; repeatable");
        flags.add("--json", json_, "A line of JSON for each vector");
        choice_.declare_database(flags);
    }

    ExitStatus run() override {
        selection_.read_ops();
        const RuleBook book = rules_.resolve();
        selection_.selection.op_is_optional = true;
        // Line n of the answer is about line n of the file.
        selection_.keep_duplicates = !selection_.selection.vector_files.empty();
        const KnownIssues known = known_files_.empty() ? KnownIssues::shipped() : KnownIssues(known_files_);
        const RunFacts facts = rules_.run_facts();
        // The faults are those of a chip, which an entry may say.
        const RunFacts on_card{"ttnn", facts.chip, facts.runtime, facts.arch, "card"};
        CallSites sites;
        const auto explain = [&](Vector&& vector, VectorId id) {
            CallNotes notes;
            if (const auto listed = sites.find(id); listed != sites.end()) {
                notes.sites = listed->second;
            }
            if (vector.op != nullptr) {
                notes.faults = known_faults(vector, known, book, on_card);
            }
            tally(notes);
            fmt::print("{}",
                       json_ ? explain_as_json(vector, id, book, notes) : explain_as_text(vector, id, book, notes));
        };
        selection_.for_each(book.chip, choice_.database, facts, explain, &sites);
        if (!sites.empty() || !known_files_.empty()) {
            conclude(known, on_card);
        }
        if (!json_ && !sites.empty()) {
            suggest("sweep run" + typed_flags());
        }
        return kExitOk;
    }

private:
    void tally(const CallNotes& notes) {
        ++calls_;
        if (std::ranges::any_of(notes.faults, &KnownFault::is_certain)) {
            ++faulty_calls_;
            add_call_sites(faulty_sites_, notes.sites);
        }
    }

    void conclude(const KnownIssues& known, const RunFacts& facts) const {
        const std::string target = fmt::format("{} with TT-NN {}", facts.arch, facts.runtime);
        if (!known.speaks_of(facts)) {
            fmt::print(stderr, "note: no file of known issues is for {}, so only `sweep run` can tell what fails\n",
                       target);
        } else if (!json_) {
            fmt::print("{} of {} {} a known fault on {}{}{}\n", faulty_calls_, counted(calls_, "call"),
                       faulty_calls_ == 1 ? "meets" : "meet", target, faulty_sites_.empty() ? "" : ", at ",
                       printable(name_call_sites(faulty_sites_)));
        }
    }

    SelectionFlags selection_;
    RuleFlags rules_;
    RunChoice choice_;
    bool json_ = false;
    std::vector<std::string> known_files_;
    std::int64_t calls_ = 0;
    std::int64_t faulty_calls_ = 0;
    std::vector<std::string> faulty_sites_;
};

const Registration<Explain> kExplain({"explain", Activity::kModels,
                                      "Without a device: each vector's shards, L1 use, broken rule and known faults",
                                      "--vectors calls.jsonl"});

}  // namespace
}  // namespace sweep

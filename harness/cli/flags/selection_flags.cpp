#include "harness/cli/flags/selection_flags.h"

#include <fmt/core.h>

#include <charconv>

#include <algorithm>
#include <filesystem>
#include <unordered_set>
#include "harness/process/stop.h"
#include "kernels/ops/own_ops.h"
#include "results/store/call_sites_json.h"
#include "results/store/store.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr int kMaxPartitions = 100'000;

// 0 unless all of the text is a number.
int whole_number(std::string_view text) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? value : 0;
}

// Plain tensors share a few readers and writers, and differ in their compute kernels.
std::uint64_t dearest_kernel_key(const Vector& vector) {
    const bool is_plain = vector.layout == Layout::kTile && !vector.memory.sharding && !vector.output_memory;
    return is_plain && vector.op != nullptr ? compute_kernel_key(vector) : tensor_kernel_key(vector);
}

SelectionFlags::Outcome parse_partition(std::string_view text) {
    if (text.empty()) {
        return {};
    }
    const std::size_t slash = text.find('/');
    const int index = whole_number(text.substr(0, slash));
    const int count = slash == std::string_view::npos ? 0 : whole_number(text.substr(slash + 1));
    if (index < 1 || index > count || count > kMaxPartitions) {
        throw InputError(fmt::format("--partition must be K/N, with K from 1 to N and N at most {}, not {}",
                                     kMaxPartitions, quote(text)));
    }
    return {.partition_index = index, .partition_count = count};
}

}  // namespace

void SelectionFlags::declare(Flags& flags) {
    Flags usual = flags.about(Purpose::kVectors);
    usual.add_names("--op", selection.ops, "Ops, by their TT-NN or ATen names, or any function of ttnn");
    usual.add("--all", selection.all, "Every op");
    usual.add("--suite", selection.suite,
              "smoke, quick, nightly (the default), accuracy, special, exhaustive, float32, or a suite file");
    usual.add("--sharded", selection.sharded, "Sharded inputs");
    usual.add("--interleaved", selection.interleaved, "Inputs interleaved in DRAM and L1; with neither flag, both");
    usual.add("--vectors", selection.vector_files,
              "JSON Lines, a recording, a pytorch2.0_ttnn table, or tt-metal's vectors, traces or op list; repeatable");
    usual.add("--seed", selection.seed, "Changes shapes and data", 0, kMaxSeed);
    Flags more = flags.about(Purpose::kMoreVectors);
    more.add("--vector", vector_ids, "The id of a stored vector, or a prefix of it; may be repeated");
    more.add("--shape", selection.shapes, "A shape to sweep, such as 1,16,112,112; may be repeated");
    more.add_names("--dtype", selection.dtypes, "Only these dtypes");
    more.add_names("--layout", selection.layouts, "Only these layouts: TILE or ROW_MAJOR");
    more.add("--param", selection.params, "A scalar of the op, as NAME=VALUE; may be repeated");
    more.add("--where", where, "Only the vectors that meet this SQL condition over `facts`");
    more.add("--partition", partition, "K/N: only the Kth of N parts");
    more.add("--split", split, "What --partition splits by: id (the default), or tensor, so that parts compile less");
    ops.declare(more);
}

void SelectionFlags::read_ops(bool may_select) {
    ops.read();
    if (may_select && !selection.all && selection.ops.empty() && selection.vector_files.empty() && vector_ids.empty()) {
        std::ranges::transform(declared_ops(), std::back_inserter(selection.ops),
                               [](const UnaryOp* op) { return std::string(op->name); });
    }
}

void SelectionFlags::connect_ops(const std::string& database, const DeviceOptions& options) {
    std::vector<std::string> names = selection.ops;
    if (selection.all || (names.empty() && !selection.vector_files.empty())) {
        std::ranges::transform(declared_ops(), std::back_inserter(names),
                               [](const UnaryOp* op) { return std::string(op->name); });
    }
    if (!vector_ids.empty()) {
        Database stored = open_database(database);
        for (const std::string& prefix : vector_ids) {
            names.emplace_back(parse_vector_text(find_vector(stored, prefix).json).op->name);
        }
    }
    for (const std::string& json :
         selection.ops.empty() ? stored_only.value_or(std::vector<std::string>{}) : std::vector<std::string>{}) {
        names.emplace_back(parse_vector_text(json).op->name);
    }
    ops.connect(names, options);
}

void SelectionFlags::check(const std::string& database) const {
    struct Enough {};
    // A pipe can be read only once.
    if (std::ranges::any_of(selection.vector_files,
                            [](const std::string& path) { return std::filesystem::is_other(path); })) {
        return;
    }
    if (!where.empty()) {
        const Condition condition(where, Condition::Scope::kVector);
    }
    SelectionFlags unfiltered = *this;
    unfiltered.where.clear();
    try {
        unfiltered.for_each(chips().front(), database, {}, [](Vector&&, VectorId) { throw Enough(); });
    } catch (const Enough&) {
        return;
    }
}

std::unordered_set<VectorId> SelectionFlags::quick_ids(const Chip& chip) const {
    std::unordered_set<VectorId> ids;
    if (selection.shapes.empty() && selection.vector_files.empty() && selection.names_vectors()) {
        Selection quick = selection;
        quick.suite = "quick";
        quick.chip = &chip;
        select_vectors(quick, [&](Vector&& vector) { ids.insert(vector_id(vector)); });
    }
    return ids;
}

SelectionFlags::Outcome SelectionFlags::for_each(const Chip& chip, const std::string& database, const RunFacts& run,
                                                 const std::function<void(Vector&&, VectorId)>& take,
                                                 CallSites* sites) const {
    if (!selection.names_vectors() && vector_ids.empty() && !stored_only) {
        throw InputError("say what to sweep: --op NAME, --all, --vectors FILE or --vector ID");
    }
    Outcome outcome = parse_partition(partition);
    constexpr auto kSplits = std::to_array<std::string_view>({"id", "tensor"});
    const bool by_tensor = !split.empty() && index_of_name("split", split, kSplits) == 1;
    std::optional<Condition> condition;
    if (!where.empty()) {
        condition.emplace(where, Condition::Scope::kVector);
    }
    std::unordered_set<VectorId> seen;
    VectorId id_sum = 0;
    const auto offer = [&](Vector&& vector) {
        if (stop_requested()) {
            throw Interrupted();
        }
        if (condition && vector.op == nullptr) {
            throw InputError("--where needs vectors that name an op");
        }
        const VectorId id = vector_id(vector);
        if ((!keep_duplicates && !seen.insert(id).second) || (condition && !condition->holds(vector, run))) {
            return;
        }
        id_sum += id;
        if (static_cast<int>((by_tensor ? dearest_kernel_key(vector) : id) % outcome.partition_count) + 1 ==
            outcome.partition_index) {
            take(std::move(vector), id);
        }
    };
    std::optional<Database> stored;
    const auto open_stored = [&]() -> Database& { return stored ? *stored : stored.emplace(open_database(database)); };
    const auto offer_stored = [&](const std::string& json) {
        Vector vector = runnable_vector(json);
        if (sites != nullptr && vector.stimulus.kind == Stimulus::Kind::kRecorded) {
            const VectorId id = vector_id(vector);
            add_call_sites((*sites)[id], stored_call_sites(open_stored(), id));
        }
        offer(std::move(vector));
    };
    for (const std::string& prefix : vector_ids) {
        offer_stored(find_vector(open_stored(), prefix).json);
    }
    if (stored_only) {
        for (const std::string& json : *stored_only) {
            if (selection.admits(parse_vector_text(json))) {
                offer_stored(json);
            }
        }
    } else if (selection.names_vectors()) {
        Selection on_chip = selection;
        on_chip.chip = &chip;
        for (const std::string& remark : select_vectors(on_chip, offer, sites)) {
            fmt::print(stderr, "note: {}\n", remark);
        }
    }
    // Parts that were split in different ways must not be merged.
    outcome.selection_hash = id_text(id_sum) + (by_tensor && outcome.partition_count > 1 ? "-tensor" : "");
    return outcome;
}

}  // namespace sweep

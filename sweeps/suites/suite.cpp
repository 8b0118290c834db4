#include "sweeps/suites/suite.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kernels/inputs/slices.h"
#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_place.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {

// From sweeps/suites/, by cmake/embed.cmake.
const std::map<std::string_view, std::string_view>& suite_files();

namespace {

constexpr std::size_t kMaxSuiteBytes = std::size_t{1} << 20;
constexpr std::int64_t kMaxCount = 10'000'000;
// More than L1 holds in any dtype but bfloat4_b.
constexpr std::int64_t kMaxTilesPerCore = 1400;

// Leaves `values` alone if the key is missing.
template <typename Value, typename Parse>
void read_list(const Json& object, const char* key, std::vector<Value>& values, Parse parse) {
    if (const Json* list = optional_key(object, key)) {
        if (as_array(*list, key).empty()) {
            throw JsonValueError(list, fmt::format("{} must not be empty", key));
        }
        values.clear();
        for (const Json& item : *list) {
            blaming(item, "", [&] { values.push_back(parse(item)); });
        }
    }
}

template <typename Enum>
void read_names(const Json& object, const char* key, std::string_view what, std::vector<Enum>& values) {
    read_list(object, key, values, [&](const Json& item) { return parse_name<Enum>(what, as_text(item, what)); });
}

template <typename Target>
void read_integer(const Json& object, const char* key, Target& value, std::int64_t most) {
    if (const Json* number = optional_key(object, key)) {
        value = as_integer(*number, key, 1, most);
    }
}

void read_flag(const Json& object, const char* key, bool& value) {
    if (const Json* flag = optional_key(object, key)) {
        value = as_flag(*flag, key);
    }
}

void read_bounds(const Json& object, const char* key, Bounds& bounds, std::int64_t most) {
    if (const Json* pair = optional_key(object, key)) {
        if (as_array(*pair, key).size() != 2) {
            throw JsonValueError(pair, fmt::format("{} must be [least, most], not {}", key, quote(dump_json(*pair))));
        }
        bounds.least = as_integer((*pair)[0], fmt::format("the least of {}", key), 1, most);
        bounds.most = as_integer((*pair)[1], fmt::format("the most of {}", key), bounds.least, most);
    }
}

Vector parse_tensor(const Json& json) {
    expect_keys(json, "tensor",
                {"shape", "layout", "memory", "output_memory", "tile", "output", "sub_core_grids", "padded_shape",
                 "pad_value", "fused", "grad_memory"});
    return parse_vector(json, {.op_is_optional = true});
}

void read_draws(const Json& json, Group& group) {
    group.kind = parse_name<SpecKind>("kind", as_text(required_key(json, "a group without a tensor", "kind"), "kind"));
    group.count = as_integer(required_key(json, "a group with a kind", "count"), "count", 1, kMaxCount);
    if (group.kind == SpecKind::kNarrow) {
        group.layouts = {Layout::kRowMajor};
    } else if (group.kind == SpecKind::kTwoRanges) {
        group.strategies = {Strategy::kHeight, Strategy::kWidth};
    }
    read_names(json, "strategies", "strategy", group.strategies);
    if (std::ranges::count(group.strategies, Strategy::kNd) > 0) {
        throw InputError("no kind draws ND shards; give a tensor, or the design 'forms'");
    }
    read_names(json, "orientations", "orientation", group.orientations);
    read_names(json, "layouts", "layout", group.layouts);
    read_names(json, "buffers", "buffer", group.buffers);
    read_list(json, "tile_layout", group.tile_layout, [](const Json& item) { return as_flag(item, "tile_layout"); });
    read_list(json, "ranks", group.ranks,
              [](const Json& item) { return as_integer(item, "a rank", 0, Shape::kMaxRank); });
    read_bounds(json, "grid_side", group.sizes.grid_side, Grid::kMaxSide);
    read_bounds(json, "tiles_per_core", group.sizes.tiles_per_core, kMaxTilesPerCore);
    read_integer(json, "least_tiles_down", group.sizes.least_tiles_down, group.sizes.tiles_per_core.most);
}

// From the values as read, so that how a file spells them changes no vector.
std::uint64_t salt_of(const Group& group) {
    const auto& [grid_side, tiles, least_tiles_down] = group.sizes;
    return vector_id(dump_json({name_of(group.kind), group.strategies, group.orientations, group.tile_layout,
                                group.ranks, group.layouts, group.buffers, grid_side.least, grid_side.most, tiles.least,
                                tiles.most, least_tiles_down}));
}

Group parse_group(const Json& json) {
    Group group;
    if (json.is_object() && json.contains("design")) {
        expect_keys(json, "design group", {"design"});
        group.design = parse_enum<Design>(json["design"], "design");
    } else if (json.is_object() && json.contains("tensor")) {
        expect_keys(json, "tensor group", {"tensor", "dtypes", "scalars", "stimuli", "max_cost", "on_request"});
        group.tensor = parse_tensor(json["tensor"]);
    } else {
        expect_keys(json, "group",
                    {"kind", "tensor", "design", "count", "strategies", "orientations", "tile_layout", "ranks",
                     "layouts", "buffers", "grid_side", "tiles_per_core", "least_tiles_down", "dtypes", "scalars",
                     "stimuli", "max_cost", "on_request"});
        read_draws(json, group);
    }
    const Json* dtypes = optional_key(json, "dtypes");
    group.refused_dtypes = dtypes != nullptr && *dtypes == "refused";
    if (!group.refused_dtypes) {
        read_names(json, "dtypes", "dtype", group.dtypes);
    }
    if (const Json* scalars = optional_key(json, "scalars")) {
        group.scalars = parse_name<ScalarChoice>("choice of scalars", as_text(*scalars, "scalars"));
    }
    read_list(json, "stimuli", group.stimuli, parse_stimulus);
    read_integer(json, "max_cost", group.max_cost, kMaxCount);
    read_flag(json, "on_request", group.on_request);
    group.salt = salt_of(group);
    return group;
}

double number_within(const Json& json, std::string_view what, Interval allowed) {
    const double value = as_number(json, what);
    if (!allowed.contains(value)) {
        throw JsonValueError(&json,
                             fmt::format("{} must be from {} to {}, not {}", what, allowed.low, allowed.high, value));
    }
    return value;
}

double parse_least_pcc(const Json& json) {
    return number_within(json, "least_pcc", {-1, 1});
}

Tolerance parse_tolerance(const Json& json) {
    expect_keys(json, "tolerance", {"ulp", "absolute", "relative"});
    const auto term = [&](const char* key) {
        const Json* value = optional_key(json, key);
        return value != nullptr ? number_within(*value, key, {0, kInfinity}) : 0.0;
    };
    return {term("ulp"), term("absolute"), term("relative")};
}

void read_overrides(const Json& json, const UnaryOp& op, Suite& suite) {
    expect_keys(json, "override", {"tolerance", "domain", "least_pcc", "twins"});
    const std::string name(op.name);
    if (const Json* twins = optional_key(json, "twins"); twins != nullptr && !as_flag(*twins, "twins")) {
        suite.criteria.without_twins.insert(name);
    }
    if (const Json* tolerance = optional_key(json, "tolerance")) {
        suite.criteria.tolerances[name] = parse_tolerance(*tolerance);
    }
    if (const Json* domain = optional_key(json, "domain")) {
        suite.domains[name] = parse_range(*domain, "domain");
    }
    if (const Json* least = optional_key(json, "least_pcc")) {
        suite.criteria.least_pcc[name] = parse_least_pcc(*least);
    }
}

std::vector<std::string_view> built_in_names() {
    std::vector<std::string_view> names;
    for (const auto& [file, text] : suite_files()) {
        names.push_back(file.substr(0, file.rfind('.')));
    }
    return names;
}

Suite built_in_suite(std::string_view name) {
    const std::size_t index = index_of_name("suite", name, built_in_names());
    return parse_suite(parse_json(std::next(suite_files().begin(), static_cast<std::ptrdiff_t>(index))->second));
}

}  // namespace

Suite parse_suite(const Json& json) {
    expect_keys(
        json, "suite",
        {"description", "extends", "includes", "groups", "legal_only", "shardings_per_shape", "least_pcc", "ops"});
    const Json* groups = optional_key(json, "groups");
    Suite suite;
    if (const Json* base = optional_key(json, "extends")) {
        blaming(*base, "", [&] { suite = built_in_suite(as_text(*base, "extends")); });
    } else if (groups == nullptr) {
        suite = built_in_suite("nightly");
    }
    for (std::size_t i = 0; groups != nullptr && i < as_array(*groups, "groups").size(); ++i) {
        const Json& group = (*groups)[i];
        blaming(group, fmt::format("group {}: ", i + 1), [&] { suite.groups.push_back(parse_group(group)); });
    }
    if (const Json* other = optional_key(json, "includes")) {
        blaming(*other, "", [&] {
            for (Group& group : built_in_suite(as_text(*other, "includes")).groups) {
                group.included = true;
                suite.groups.push_back(std::move(group));
            }
        });
    }
    read_flag(json, "legal_only", suite.legal_only);
    read_integer(json, "shardings_per_shape", suite.shardings_per_shape, kMaxCount);
    if (const Json* least = optional_key(json, "least_pcc")) {
        for (const UnaryOp* op : known_ops()) {
            suite.criteria.least_pcc[std::string(op->name)] = parse_least_pcc(*least);
        }
    }
    if (const Json* ops = optional_key(json, "ops")) {
        if (!ops->is_object()) {
            throw JsonValueError(ops, fmt::format("ops must be an object, from an op's name to its overrides, not {}",
                                                  quote(dump_json(*ops))));
        }
        for (auto item = ops->begin(); item != ops->end(); ++item) {
            blaming(item.value(), "", [&] {
                const UnaryOp& op = find_op(item.key());
                blaming(item.value(), fmt::format("{}: ", op.name), [&] { read_overrides(item.value(), op, suite); });
            });
        }
    }
    return suite;
}

Suite load_suite(const std::string& name) {
    const auto is_it = [&](std::string_view known) { return equal_ignoring_case(known, name); };
    std::error_code unreadable;
    const bool is_file = name.find_first_of("./") != std::string::npos || std::filesystem::exists(name, unreadable);
    if (!is_file || std::ranges::any_of(built_in_names(), is_it)) {
        return built_in_suite(name.empty() ? "nightly" : name);
    }
    Suite suite;
    read_json_file(name, kMaxSuiteBytes, [&](const Json& json) { suite = parse_suite(json); });
    return suite;
}

void check_size(const Suite& suite, std::int64_t ops, const std::string& name) {
    double total = 0;
    for (const Group& group : suite.groups) {
        const std::int64_t stimuli =
            std::ssize(group.stimuli) +
            (kSlices - 1) * std::ranges::count(group.stimuli, Stimulus{Stimulus::Kind::kSlice});
        total += static_cast<double>(group.count * ops) *
                 static_cast<double>(std::max<std::int64_t>(std::ssize(group.dtypes), 1) * stimuli);
    }
    if (total > kMaxCount) {
        throw InputError(
            fmt::format("{}: the groups ask for {:.0f} vectors in all, and the limit is {}", name, total, kMaxCount));
    }
}

bool Group::is_sharded() const {
    return tensor ? tensor->memory.sharding.has_value()
                  : kind != SpecKind::kInterleaved && kind != SpecKind::kFromInterleaved;
}

}  // namespace sweep

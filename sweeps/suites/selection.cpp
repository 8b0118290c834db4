#include "sweeps/suites/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <span>

#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"
#include "sweeps/import/aten_table.h"
#include "sweeps/import/foreign_file.h"
#include "sweeps/import/tt_metal_vectors.h"
#include "sweeps/suites/expansion.h"
#include "sweeps/suites/within.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// The values of --param. Each goes to the ops that have a scalar of its name.
class ScalarOverrides {
public:
    explicit ScalarOverrides(const std::vector<std::string>& params) {
        for (const std::string& param : params) {
            const std::size_t sign = param.find('=');
            if (sign == std::string::npos) {
                throw InputError(fmt::format("--param must be NAME=VALUE, not {}", quote(param)));
            }
            overrides_.push_back({param.substr(0, sign), param.substr(sign + 1)});
        }
    }

    // For a vector whose scalars the user wrote: the others stay.
    Scalars replace(const UnaryOp& op, Scalars values) {
        write(op, values);
        return values;
    }

    // For a vector whose scalars we chose: the others are as in a call that leaves them out.
    Scalars call_with(const UnaryOp& op, const Scalars& chosen) {
        Scalars values = op.default_scalars();
        const std::vector<bool> given = write(op, values);
        unset_optional_scalars(op, given, values);
        return std::ranges::count(given, true) > 0 ? values : chosen;
    }

    void check_all_used(bool one_op) const {
        for (const Override& override : overrides_) {
            if (!override.used && last_op_ != nullptr) {
                if (one_op) {
                    scalar_slot(*last_op_, override.name);
                }
                throw InputError(fmt::format("--param: none of the ops has a scalar {}", quote(override.name)));
            }
        }
    }

private:
    struct Override {
        std::string name;
        std::string value;
        bool used = false;
    };

    // Returns which scalars it wrote.
    std::vector<bool> write(const UnaryOp& op, Scalars& values) {
        last_op_ = &op;
        std::vector<bool> given(op.scalars.size());
        for (Override& override : overrides_) {
            if (const auto slot = find_scalar(op, override.name)) {
                values.at(*slot) = parse_scalar_text(override.value, op.scalars[*slot]);
                given[*slot] = true;
                override.used = true;
            } else if (gives_fixed_argument(op, override.name, override.value)) {
                override.used = true;
            }
        }
        return given;
    }

    std::vector<Override> overrides_;
    const UnaryOp* last_op_ = nullptr;
};

std::vector<const UnaryOp*> chosen_ops(const Selection& selection) {
    std::vector<const UnaryOp*> ops;
    const auto add = [&ops](const UnaryOp& op) {
        if (std::ranges::find(ops, &op) == ops.end()) {
            ops.push_back(&op);
        }
    };
    for (const std::string& name : selection.ops) {
        add(find_op(name));
    }
    if (selection.all) {
        std::ranges::for_each(known_ops(), [&](const UnaryOp* op) { add(*op); });
    }
    return ops;
}

// A pipe can be read only once, so only its name is looked at.
bool is_table(const std::filesystem::path& path) {
    std::error_code unreadable;
    char letter = 0;
    if (std::filesystem::is_regular_file(path, unreadable)) {
        std::ifstream file(path, std::ios::binary);
        while (file.get(letter) && std::string_view(" \t\r\n\xEF\xBB\xBF").find(letter) != std::string_view::npos) {
        }
    }
    return letter == '#' || letter == '|' || equal_ignoring_case(path.extension().string(), ".md");
}

// One vector spread over several lines, or a list of vectors, where JSON Lines was expected.
std::optional<Json> read_whole_document(const std::filesystem::path& path) {
    constexpr std::size_t kMaxDocumentBytes = std::size_t{16} << 20;
    std::error_code not_a_plain_file;
    std::string line;
    if (std::filesystem::file_size(path, not_a_plain_file) > kMaxDocumentBytes ||
        !std::getline(std::ifstream(path) >> std::ws, line) ||
        (line.find('{') < line.find('[') && Json::accept(line)) || !Json::accept(std::ifstream(path))) {
        return std::nullopt;
    }
    std::optional<Json> document;
    read_json_file(path, kMaxDocumentBytes,
                   [&](const Json& json) { document = json.is_array() ? json : Json::array({json}); });
    return document;
}

class Selector {
public:
    Selector(const Selection& selection, const VectorSink& take, CallSites* sites)
        : selection_(selection),
          take_(take),
          sites_(sites),
          ops_(chosen_ops(selection)),
          overrides_(selection.params),
          suite_(load_suite(selection.suite)),
          expansion_{suite_, *selection.chip, static_cast<std::uint64_t>(selection.seed), selection.sharded,
                     selection.interleaved} {
        for (const std::string& name : selection.dtypes) {
            expansion_.dtypes.push_back(parse_name<DType>("dtype", name));
        }
        for (const std::string& name : selection.layouts) {
            expansion_.layouts.push_back(parse_name<Layout>("layout", name));
        }
        std::ranges::transform(selection.shapes, std::back_inserter(shapes_), parse_shape_text);
        if (ops_.empty() && !shapes_.empty()) {
            throw InputError("--shape needs --op NAME or --all");
        }
        for (const UnaryOp* op : ops_) {
            overrides_.replace(*op, {});
        }
        overrides_.check_all_used(ops_.size() == 1);
        if (shapes_.empty() && selection.vector_files.empty()) {
            check_size(suite_, std::ssize(ops_), selection.suite);
        }
    }

    std::vector<std::string> select() {
        for (const std::string& path : selection_.vector_files) {
            read_vectors(path);
        }
        Designs designs(ops_, expansion_.dtypes, expansion_.chip, expansion_.seed);
        for (const std::string& name : selection_.ops) {
            generate(find_op(name), name, designs);
        }
        for (const UnaryOp* op : selection_.all ? known_ops() : std::vector<const UnaryOp*>()) {
            generate(*op, op->name, designs);
        }
        overrides_.check_all_used(false);
        return remarks_;
    }

private:
    bool is_chosen(const UnaryOp* op) const { return ops_.empty() || std::ranges::find(ops_, op) != ops_.end(); }

    bool is_chosen(Layout layout) const {
        return expansion_.layouts.empty() || std::ranges::count(expansion_.layouts, layout) > 0;
    }

    void generate(const UnaryOp& op, std::string_view name, Designs& designs) {
        const auto scalars = [&](const Scalars& chosen) {
            return overrides_.call_with(op, narrow_to_name(name, op, chosen));
        };
        for (const Shape& shape : shapes_) {
            expansion_.expand_shape(op, scalars(op.default_scalars()), shape, take_);
        }
        if (shapes_.empty() && selection_.vector_files.empty()) {
            expansion_.expand_suite(op, designs, [&](Vector&& vector) {
                if (is_chosen(vector.layout)) {
                    vector.params = scalars(vector.params);
                    take_(std::move(vector));
                }
            });
        }
    }

    void read_vectors(const std::filesystem::path& path) {
        refuse_foreign_file(path);
        if (is_table(path)) {
            read_aten_table(read_file(path, kMaxTableBytes), path.string(),
                            [this](const TableRow& row) { take_row(row); });
        } else if (tt_metal_file_kind(path) != TtMetalFile::kNone) {
            const auto take = [this](Vector&& vector) { take_if_chosen(std::move(vector)); };
            const auto take_shape = [this](Vector&& call) {
                expansion_.expand_shape(*call.op, overrides_.replace(*call.op, call.params), call.shape, take_);
            };
            std::ranges::move(read_tt_metal_vectors(path, {ops_, expansion_.seed, take, take_shape}),
                              std::back_inserter(remarks_));
        } else if (const std::optional<Json> list = read_whole_document(path)) {
            for (std::size_t i = 0; i < list->size(); ++i) {
                within(fmt::format("{}: vector {}", path.string(), i + 1), [&] { take_line((*list)[i]); });
            }
        } else {
            read_json_lines(path, [this](const Json& line) { take_line(line); });
        }
    }

    void take_row(const TableRow& row) {
        if (row.op == nullptr && ops_.empty()) {
            throw InputError("the table has no heading like '### aten.relu.default'; name its op with --op");
        }
        for (const UnaryOp* op : row.op != nullptr ? std::vector{row.op} : ops_) {
            if (is_chosen(op)) {
                expansion_.expand_shape(*op, overrides_.replace(*op, row.scalars_for(*op)), row.shape, take_);
            }
        }
    }

    // A line that names no op is taken once for each op that was chosen.
    void take_line(const Json& line) {
        const Json& fields = line.is_object() && line.contains("vector") ? line["vector"] : line;
        const Json* listed = optional_key(line, "call_sites");
        const std::vector<std::string> sites =
            listed != nullptr ? parse_call_sites(*listed) : std::vector<std::string>{};
        if (ops_.empty() || (fields.is_object() && optional_key(fields, "op") != nullptr)) {
            take_if_chosen(parse_vector(line, {nullptr, expansion_.seed, selection_.op_is_optional}), sites);
            return;
        }
        for (const UnaryOp* op : ops_) {
            take_if_chosen(parse_vector(line, {op, expansion_.seed}), sites);
        }
    }

    void take_if_chosen(Vector&& vector, std::span<const std::string> sites = {}) {
        if (selection_.admits(vector)) {
            if (vector.op != nullptr) {
                vector.params = overrides_.replace(*vector.op, vector.params);
            }
            if (sites_ != nullptr && !sites.empty()) {
                add_call_sites((*sites_)[vector_id(vector)], sites);
            }
            take_(std::move(vector));
        }
    }

    const Selection& selection_;
    const VectorSink& take_;
    CallSites* sites_;
    std::vector<const UnaryOp*> ops_;
    std::vector<Shape> shapes_;
    ScalarOverrides overrides_;
    Suite suite_;
    Expansion expansion_;
    std::vector<std::string> remarks_;
};

}  // namespace

bool Selection::admits(const Vector& vector) const {
    const auto names = [](const std::vector<std::string>& given, const auto& is_it) {
        return given.empty() || std::ranges::any_of(given, is_it);
    };
    return (all || names(ops, [&](const std::string& name) { return &find_op(name) == vector.op; })) &&
           names(dtypes, [&](const std::string& name) { return parse_name<DType>("dtype", name) == vector.dtype; }) &&
           names(layouts,
                 [&](const std::string& name) { return parse_name<Layout>("layout", name) == vector.layout; }) &&
           (sharded == interleaved || sharded == vector.memory.sharding.has_value());
}

std::vector<std::string> select_vectors(const Selection& selection, const VectorSink& take, CallSites* sites) {
    return Selector(selection, take, sites).select();
}

Criteria suite_criteria(const std::string& suite) {
    return load_suite(suite).criteria;
}

}  // namespace sweep

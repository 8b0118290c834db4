#include "sweeps/import/aten_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr std::string_view kInputsColumn = "ATen Input Variations";

std::string_view trim(std::string_view text) {
    // The last three are a byte order mark.
    constexpr std::string_view kBlank = " \t\r\xEF\xBB\xBF";
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlank)));
    return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

bool starts_like(std::string_view text, std::string_view start) {
    return equal_ignoring_case(text.substr(0, start.size()), start);
}

// Takes the text up to the first of the separators off `rest`, and that separator.
std::string_view take_until(std::string_view& rest, std::string_view separators) {
    const std::string_view piece = rest.substr(0, rest.find_first_of(separators));
    rest.remove_prefix(std::min(rest.size(), piece.size() + 1));
    return trim(piece);
}

std::int64_t parse_dimension(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) {
        throw InputError(fmt::format("a dimension of the shape must be a whole number from 1 to {}, not {}",
                                     Shape::kMaxElements, quote(text)));
    }
    return value;
}

// PyTorch names its symbolic sizes s0, s1, ..., and u0, u1, ... where they depend on data.
bool is_symbolic(std::string_view text) {
    const auto starts_symbol = [](char letter, char next) {
        return (letter == 's' || letter == 'u') && next >= '0' && next <= '9';
    };
    return std::ranges::adjacent_find(text, starts_symbol) != text.end();
}

// `type` is "Tensor" or "Tensor<[1, s0 + 1]>".
Shape parse_tensor_type(std::string_view type) {
    if (equal_ignoring_case(type, "Tensor")) {
        return {{kStandInDimension, kStandInDimension}};
    }
    constexpr std::string_view kOpen = "Tensor<[";
    if (!starts_like(type, kOpen) || !type.ends_with("]>")) {
        throw InputError(fmt::format("the tensor must be like Tensor<[1, 16, 7, 7]>, not {}", quote(type)));
    }
    Shape shape;
    std::string_view rest = trim(type.substr(kOpen.size(), type.size() - kOpen.size() - 2));
    while (!rest.empty()) {
        // A comma inside brackets, as in Max(1, s0), ends no dimension.
        std::size_t length = 0;
        for (int depth = 0; length < rest.size() && (depth > 0 || rest[length] != ','); ++length) {
            depth += static_cast<int>(rest[length] == '(') - static_cast<int>(rest[length] == ')');
        }
        const std::string_view dimension = trim(rest.substr(0, length));
        shape.dims.push_back(is_symbolic(dimension) ? kStandInDimension : parse_dimension(dimension));
        rest.remove_prefix(std::min(rest.size(), length + 1));
    }
    check_limits(shape);
    return shape;
}

// "Tensor<[1, 1024, 7, 7]> self = ?,<br>number min_val = 0.0". The input is the first tensor, which aten.pow.Scalar has
// after its scalar.
TableRow parse_cell(std::string_view cell, const UnaryOp* op) {
    TableRow row{op};
    bool has_input = false;
    while (!cell.empty()) {
        const std::size_t end = std::min({cell.find("<br"), cell.find("<BR"), cell.size()});
        std::string_view value = trim(cell.substr(0, end));
        cell.remove_prefix(end);
        take_until(cell, ">");
        const std::string_view whole = value;
        const std::string_view declaration = take_until(value, "=");
        const std::size_t space = declaration.rfind(' ');
        value = trim(value.substr(0, value.size() - (value.ends_with(',') ? 1 : 0)));
        if (space == kNowhere || value.empty()) {
            throw InputError(fmt::format("an argument must be TYPE NAME = VALUE, not {}", quote(whole)));
        }
        if (!has_input && starts_like(declaration, "Tensor")) {
            has_input = true;
            row.shape = parse_tensor_type(trim(declaration.substr(0, space)));
        } else {
            row.arguments.emplace_back(declaration.substr(space + 1), value);
        }
    }
    if (!has_input) {
        throw InputError("the row has no argument like Tensor<[1, 16, 7, 7]> self = ?");
    }
    return row;
}

std::vector<std::string_view> cells_of(std::string_view line) {
    std::vector<std::string_view> cells;
    for (line.remove_prefix(line.starts_with('|') ? 1 : 0); !line.empty();) {
        cells.push_back(take_until(line, "|"));
    }
    return cells;
}

class TableReader {
public:
    std::optional<TableRow> read(std::string_view line) {
        if (line.starts_with('#')) {
            heading_ = trim(line.substr(std::min(line.size(), line.find_first_not_of('#'))));
            column_ = kNowhere;
            return std::nullopt;
        }
        const std::vector<std::string_view> cells = cells_of(line);
        const auto title =
            std::ranges::find_if(cells, [](auto cell) { return equal_ignoring_case(cell, kInputsColumn); });
        // Markdown lets a row go without its outer bars, so it is told from prose by its place or by what it holds.
        const bool has_bar = line.find('|') != kNowhere;
        const bool is_row = line.starts_with('|') || (has_bar && (follows_row_ || title != cells.end())) ||
                            (column_ != kNowhere && line.find(" = ?") != kNowhere);
        follows_row_ = is_row;
        if (!is_row) {
            return std::nullopt;
        }
        if (line.find_first_not_of("|-: ") == kNowhere) {
            // Without a leading bar, the empty title of the first column cannot be seen.
            if (column_ != kNowhere && !line.starts_with('|') && cells.size() == columns_ + 1) {
                ++column_;
                ++columns_;
            }
            return std::nullopt;
        }
        if (title != cells.end()) {
            column_ = title - cells.begin();
            columns_ = cells.size();
            return std::nullopt;
        }
        if (column_ == kNowhere) {
            throw InputError(fmt::format("the table has no column '{}'", kInputsColumn));
        }
        if (cells.size() != columns_) {
            throw InputError(fmt::format("the row has {} cells, and the table {} columns", cells.size(), columns_));
        }
        return parse_cell(cells[column_], starts_like(heading_, "aten.") ? &find_op(heading_) : nullptr);
    }

    bool saw_table() const { return columns_ > 0; }

private:
    std::string_view heading_;
    std::size_t column_ = kNowhere;
    std::size_t columns_ = 0;
    bool follows_row_ = false;
};

}  // namespace

bool gives_fixed_argument(const UnaryOp& op, const std::string& name, std::string_view text) {
    if (std::ranges::count(op.fixed_arguments, name, &FixedArgument::name) == 0) {
        return false;
    }
    if (text.size() > 1 && text.starts_with('\'') && text.ends_with('\'')) {
        text = text.substr(1, text.size() - 2);
    }
    if (text != "?") {
        parse_params({{name, Json::accept(text) ? parse_json(text) : Json(text)}}, op);
    }
    return true;
}

Scalars TableRow::scalars_for(const UnaryOp& callee) const {
    Scalars values{};
    std::ranges::transform(callee.scalars, values.begin(),
                           [](const ScalarSpec& spec) { return spec.optional ? kNone : spec.default_value; });
    for (const auto& [name, value] : arguments) {
        if (gives_fixed_argument(callee, name, value)) {
            continue;
        }
        const std::size_t slot = scalar_slot(callee, name);
        if (value != "?") {
            values.at(slot) = parse_scalar_text(value, callee.scalars[slot]);
        }
    }
    return values;
}

void read_aten_table(std::string_view text, const std::string& name, const std::function<void(const TableRow&)>& take) {
    TableReader reader;
    const std::string_view line_end = text.find('\n') == kNowhere ? "\r" : "\n";
    for (std::size_t number = 1; !text.empty(); ++number) {
        try {
            if (const auto row = reader.read(take_until(text, line_end))) {
                take(*row);
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}:{}: {}", name, number, error.what()));
        }
    }
    if (!reader.saw_table()) {
        throw InputError(fmt::format("{}: no table with the column '{}' (UTF-8 is expected)", name, kInputsColumn));
    }
}

Shape parse_shape_text(std::string_view text) {
    text = trim(text);
    if ((text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'))) {
        text = trim(text.substr(1, text.size() - 2));
    }
    Shape shape;
    while (!text.empty()) {
        shape.dims.push_back(parse_dimension(take_until(text, ",x")));
    }
    check_limits(shape);
    return shape;
}

}  // namespace sweep

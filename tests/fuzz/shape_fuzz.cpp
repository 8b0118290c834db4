// The text of --shape. What is accepted reads back as itself.
#include "sweeps/import/aten_table.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    const Shape shape = parse_shape_text(text);
    require(parse_shape_text(to_string(shape)) == shape);
}

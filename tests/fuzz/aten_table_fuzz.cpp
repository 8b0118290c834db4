// pytorch2.0_ttnn's tables, with the shapes and scalars in their cells.
#include "kernels/ops/catalogue.h"
#include "sweeps/import/aten_table.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    read_aten_table(text, "table.md", [](const TableRow& row) {
        require(row.shape.elements() >= 1 && row.shape.elements() <= Shape::kMaxElements);
        row.scalars_for(row.op != nullptr ? *row.op : find_op("hardtanh"));
    });
}

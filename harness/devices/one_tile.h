// The simplest calls of an op, for asking a device whether it works at all.
#pragma once

#include "sweeps/vector/vector.h"

namespace sweep {

inline Vector one_tile(const UnaryOp& op, DType dtype = DType::kBfloat16) {
    return {.op = &op, .params = op.default_scalars(), .shape = {{1, 1, kTileSide, kTileSide}}, .dtype = dtype};
}

// A shard is computed where it lies, so this needs none of the code that reads and writes DRAM.
inline Vector on_one_core(Vector vector) {
    vector.memory = Memory::sharded({.grid = Grid::rectangle(1, 1)});
    return vector;
}

}  // namespace sweep

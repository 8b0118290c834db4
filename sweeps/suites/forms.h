// Small vectors that have the forms asked for.
#pragma once

#include <optional>

#include "shard_spec/random.h"
#include "sweeps/vector/forms.h"

namespace sweep {

// False where the forms contradict each other.
bool may_go_together(const Forms& forms);

// A small vector, without an op, that breaks no rule about tensors. Empty if no draw had these forms.
std::optional<Vector> draw_vector(const Forms& forms, const Chip& chip, Random& random);

// The same op, scalars and values on a new tensor with these forms, as far as an output can follow its input.
std::optional<Vector> redraw(const Vector& call, Forms forms, const Chip& chip, Random& random);

// Without a memory or a dtype that only repeats the input's.
Vector without_repeats(Vector vector);

// The dtypes that the op can convert this one to. For most ops, none.
std::vector<DType> conversions_of(const UnaryOp& op, DType dtype, Layout layout);

// Gives the vector the op, with its default scalars, and an output dtype if it converts.
Vector with_op(Vector vector, const UnaryOp& op, Random& random);

}  // namespace sweep

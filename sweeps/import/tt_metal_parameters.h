// Between a vector and the parameters of one of tt-metal's sweeps, or the arguments of a traced call.
#pragma once

#include "sweeps/import/import_notes.h"
#include "sweeps/import/tt_metal_module.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The module must have an op. Throws UnsupportedRecord for sound parameters that no vector can say, else InputError.
Vector vector_from_tt_metal(const Json& parameters, const TtMetalModule& module, ImportNotes& notes);

// As tt-metal's results hold them, before their names are dotted. They cannot say a seed, a stimulus or `after`.
Json tt_metal_parameters(const Vector& vector);

}  // namespace sweep

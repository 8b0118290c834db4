// An op's params, from what is left of one of tt-metal's records once its tensors have been taken.
#pragma once

#include "sweeps/import/import_notes.h"
#include "sweeps/import/tt_metal_module.h"
#include "sweeps/import/tt_metal_record.h"

namespace sweep {

// Throws UnsupportedRecord if the call has an argument that the op's params cannot hold, or lacks one that they need.
Json take_params(TtMetalRecord& record, const TtMetalModule& module, ImportNotes& notes);

}  // namespace sweep

// From one call of a TT-NN function, as a tracer or `sweep record` saw it, to the vectors that stand for it.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sweeps/import/import_notes.h"
#include "sweeps/import/tt_metal_module.h"
#include "sweeps/json/json_input.h"

namespace sweep {

struct PythonCall {
    // "ttnn.gelu"
    std::string function{};
    // By name: arg0, arg1, ... and the keywords.
    Json arguments{};
    // The tensor that it returned, or a list of one. Null if that is not known.
    Json result{};
    // See TtMetalModule.
    bool is_verbatim = true;
};

// One unary op of a call: the function itself, or an activation that a two-tensor op was given.
struct CallPart {
    // Its op is null if we have none.
    TtMetalModule module{};
    Json arguments{};
    // The argument of the call whose values the op gets. Empty if it gets another op's results.
    std::string operand{};
    // Why no vector can say it, if that is plain already.
    std::string obstacle{};

    // Throws UnsupportedRecord for a sound call that no vector can say, else InputError.
    Vector vector(ImportNotes& notes) const;
};

// At least one. Throws nothing for arguments that it cannot read: CallPart::vector does.
std::vector<CallPart> parts_of_call(const PythonCall& call);

// From the content of one of the files that `--trace-params` makes TT-NN write. Throws InputError.
PythonCall parse_trace_params(const Json& file);

}  // namespace sweep

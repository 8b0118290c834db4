// tt-metal's exported vectors. What is accepted comes back the same from tt-metal's own parameters.
#include <nlohmann/json.hpp>
#include "sweeps/import/tt_metal_parameters.h"
#include "sweeps/import/tt_metal_vectors.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    read_tt_metal_vectors(as_file(text), {}, [](Vector&& vector) {
        const Vector again = TtMetalTranslator().translate(tt_metal_parameters(vector), {.op = vector.op}).value();
        require(canonical_json(again) == canonical_json(vector));
    });
}

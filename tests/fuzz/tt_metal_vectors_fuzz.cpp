// tt-metal's exported vectors, traces and op lists. What is accepted comes back the same from tt-metal's parameters.
#include <nlohmann/json.hpp>
#include "sweeps/import/tt_metal_parameters.h"
#include "sweeps/import/tt_metal_vectors.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    const auto check = [](Vector&& vector) {
        ImportNotes notes;
        const Vector again = vector_from_tt_metal(tt_metal_parameters(vector), {vector.op}, notes);
        require(canonical_json(again) == canonical_json(vector));
    };
    read_tt_metal_vectors(as_file(text), {.take = check, .take_shape = check});
}

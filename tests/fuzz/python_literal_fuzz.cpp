// Python literals. What is accepted is JSON.
#include <nlohmann/json.hpp>
#include "sweeps/import/python_literal.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    require(Json::accept(dump_json(parse_python_literal(text))));
}

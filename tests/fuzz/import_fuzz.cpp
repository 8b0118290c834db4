// Results to import: our JSON Lines, and tt-metal's older and newer ones.
#include "results/exchange/import.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    require(import_results({.files = {as_file(text)}}, ":memory:").planned > 0);
}

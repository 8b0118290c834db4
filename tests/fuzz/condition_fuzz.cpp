// SQL conditions. SQLite parses them; the check that each is one bounded expression is ours.
#include "kernels/ops/catalogue.h"
#include "results/conditions/condition.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    const Condition condition(std::string(text), Condition::Scope::kResult);
    condition.holds({.op = &find_op("frac"), .shape = {{32, 64}}});
}

// Suite files, and the first draws of each group.
#include <algorithm>
#include <nlohmann/json.hpp>
#include "kernels/ops/catalogue.h"
#include "results/conditions/rule_book.h"
#include "sweeps/suites/expansion.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    Suite suite = parse_suite(parse_json(text));
    for (Group& group : suite.groups) {
        group.count = std::min<std::int64_t>(group.count, 3);
    }
    const Expansion expansion{suite, chips().front()};
    const UnaryOp& op = find_op("hardtanh");
    Designs designs({&op}, {}, chips().front(), 0);
    expansion.expand_suite(op, designs, [](Vector&& vector) { RuleBook{}.check(vector); });
}

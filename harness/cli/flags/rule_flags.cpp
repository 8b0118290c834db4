#include "harness/cli/flags/rule_flags.h"

#include <fmt/core.h>

#include <sstream>

namespace sweep {

void RuleFlags::declare(Flags& flags) {
    flags.about(Purpose::kRules)
        .add("--chip", chip,
             "n150, n300, n300-8x7, p100, blackhole (a p150 or p300), blackhole-12x10 or blackhole-13x10");
    flags.about(Purpose::kRules)
        .add("--runtime", runtime, "The TT-NN version whose rules apply; by default the newest");
    flags.about(Purpose::kRules).add("--allow", allowed, "Switch a rule off, by its name; may be repeated");
}

RuleBook RuleFlags::resolve() const {
    check_runtime_flag(runtime);
    if (const std::string note = release_note(runtime); !note.empty()) {
        fmt::print(stderr, "note: {}\n", note);
    }
    RuleBook book{find_chip(chip), runtime};
    const std::vector<std::string_view> names = rule_names();
    for (const std::string& list : allowed) {
        std::istringstream rest(list);
        for (std::string name; std::getline(rest, name, ',');) {
            book.allowed.emplace(names[index_of_name("rule", name, names)]);
        }
    }
    return book;
}

RunFacts RuleFlags::run_facts() const {
    const Chip& chosen = find_chip(chip);
    return {"model", std::string(chosen.name), runtime, std::string(chosen.arch), "model"};
}

}  // namespace sweep

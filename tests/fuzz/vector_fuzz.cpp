// Files of vectors. What is accepted has facts and a ruling, and its canonical JSON reads back as itself.
#include "results/conditions/rule_book.h"
#include "sweeps/vector/facts.h"
#include "sweeps/vector/vector_json.h"
#include "tests/fuzz/target.h"

void sweep::fuzz(std::string_view text) {
    read_json_lines(as_file(text), [](const Json& line) {
        const Vector vector = parse_vector(line);
        facts_of(vector);
        RuleBook{}.check(vector);
        const std::string json = canonical_json(vector);
        require(canonical_json(parse_vector_text(json)) == json);
    });
}

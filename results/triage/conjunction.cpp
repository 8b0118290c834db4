#include "results/triage/conjunction.h"

#include <fmt/format.h>

#include <set>

#include "kernels/ops/catalogue.h"
#include "results/conditions/condition.h"
#include "results/reports/wording.h"
#include "sweeps/vector/forms.h"

namespace sweep::mining {
namespace {

bool holds_for(const FactTable& table, const Term& term, const FactValue& value) {
    const std::optional<double> number = number_in(value);
    const auto is_value = [&](Code code) { return table.value(code) == value; };
    return value != FactValue{} && term.negated != (number ? passes(*number, term.test, term.number)
                                                           : std::ranges::any_of(term.texts, is_value));
}

std::vector<std::string> texts_of(const FactTable& table, const Term& term) {
    std::set<std::string> texts;
    for (const Code code : term.texts) {
        texts.insert(std::get<std::string>(table.value(code)));
    }
    return {texts.begin(), texts.end()};
}

Phrase phrase_of(const FactTable& table, const Term& term) {
    const Feature& feature = table.features()[term.feature];
    if (feature.type == FactType::kFlag) {
        return term.negated ? feature.opposite : feature.name;
    }
    if (term.test != Test::kAmong) {
        return phrase_of(feature.name, term.test, term.negated,
                         {fmt::to_string(term.number), fmt::to_string(term.number)});
    }
    std::vector<std::string> texts = texts_of(table, term);
    const std::string words = listed(texts, "or");
    std::ranges::transform(texts, texts.begin(), sql_literal);
    return phrase_of(feature.name, texts.size() == 1 ? Test::kEqual : Test::kAmong, term.negated,
                     {fmt::to_string(fmt::join(texts, ", ")), words});
}

Conjunction in_order(Conjunction conjunction) {
    std::ranges::sort(conjunction, {}, [](const Term& term) { return std::pair(term.feature, term.number); });
    return conjunction;
}

// As the table of forms says it: "in ROW_MAJOR". Empty if it cannot.
std::string form_title(const FactTable& table, const Term& term) {
    const std::string& name = table.features()[term.feature].name.sql;
    const auto* form = std::ranges::find(factors(), name, &FactorRecord::fact);
    // What a form says of the input, it says of the output too.
    if (form == factors().end()) {
        form = std::ranges::find(factors(), name, [](const auto& one) { return "output_" + std::string(one.fact); });
    }
    if (form == factors().end() || (form->titles.size() == 1 && term.negated)) {
        return "";
    }
    if (form->titles.size() == 1) {
        return fmt::format(fmt::runtime(form->titles[0]), listed(texts_of(table, term), "or"));
    }
    std::vector<std::string> titles;
    for (std::int64_t level = 0; level < std::ssize(form->titles); ++level) {
        if (holds_for(table, term, term.test == Test::kAmong ? std::string(form->levels[level]) : FactValue(level))) {
            titles.emplace_back(form->titles[level]);
        }
    }
    return titles.empty() || titles.size() > 2 ? "" : listed(titles, "or");
}

// Whether a small tensor of whole tiles meets it, in DRAM or in even shards.
bool holds_for_plain_calls(const FactTable& table, const Term& term) {
    return std::ranges::any_of(std::array{Memory{}, Memory::sharded({.grid = Grid::rectangle(2, 2)})}, [&](const Memory&
                                                                                                               memory) {
        const Vector vector{.op = &find_op("identity"), .shape = {{4 * kTileSide, 4 * kTileSide}}, .memory = memory};
        return holds_for(table, term, table.features()[term.feature].value(facts_of(vector)));
    });
}

// "in bfloat8_b when the width is 8 and the rank is 2"
std::string title_phrase(const FactTable& table, const Conjunction& conjunction, const Rows& rows) {
    constexpr std::size_t kLongestPhrase = 80;
    constexpr std::string_view kWhen = "when ";
    // A term that a plain call meets only spares some other form, and comes last.
    std::multimap<std::pair<bool, std::size_t>, Term> ranked;
    for (const Term& term : conjunction) {
        // A title names the ops itself, and the other two tell how the suite was written.
        if (!term.is_about("op") && !term.is_about("stimulus") && !term.is_about("params")) {
            ranked.emplace(std::pair(holds_for_plain_calls(table, term), rows_meeting(table, {term}, rows).size()),
                           term);
        }
    }
    const bool names_dtype = std::ranges::any_of(conjunction, [](const Term& term) { return term.is_about("dtype"); });
    std::string forms;
    std::string clauses;
    for (const auto& [rank, term] : ranked) {
        std::string title = names_dtype && term.is_about("output_dtype") ? "" : form_title(table, term);
        title = title.empty() ? std::string(kWhen) + phrase_of(table, term).words : title;
        const std::size_t length = forms.size() + clauses.size();
        const bool says_little = rank.first && rank.second * 4 > rows.size() * 3;
        if (length == 0 || (!says_little && length + title.size() <= kLongestPhrase)) {
            const bool is_clause = title.starts_with(kWhen);
            (is_clause ? clauses : forms) +=
                is_clause && !clauses.empty() ? " and " + title.substr(kWhen.size()) : " " + title;
        }
    }
    return ranked.empty() ? "" : (forms + clauses).substr(1);
}

}  // namespace

Conjunction without_term(Conjunction conjunction, std::size_t index) {
    conjunction.erase(conjunction.begin() + static_cast<std::ptrdiff_t>(index));
    return conjunction;
}

Term among_values_of(const FactTable& table, std::string_view fact, const Rows& rows) {
    const std::size_t feature = fact_index(fact);
    std::set<Code> texts;
    for (const Row row : rows) {
        texts.insert(table.codes(row)[feature]);
    }
    return {.feature = feature, .texts = {texts.begin(), texts.end()}};
}

Rows rows_meeting(const FactTable& table, const Conjunction& conjunction, Rows rows) {
    for (const Term& term : conjunction) {
        std::vector<bool> holds(table.code_count());
        for (const auto& [value, code] : table.features()[term.feature].codes) {
            holds[code] = holds_for(table, term, value);
        }
        std::erase_if(rows, [&](Row row) { return !holds[table.codes(row)[term.feature]]; });
    }
    return rows;
}

std::string to_sql(const FactTable& table, const Conjunction& conjunction) {
    std::set<std::string> guards;
    std::vector<std::string> parts;
    for (const Term& term : in_order(conjunction)) {
        if (const Feature& feature = table.features()[term.feature]; feature.codes.contains(FactValue{})) {
            guards.insert(feature.guard);
        }
        parts.push_back(phrase_of(table, term).sql);
    }
    std::erase_if(parts, [&](const std::string& part) { return guards.contains(part); });
    parts.insert(parts.begin(), guards.begin(), guards.end());
    return parts.empty() ? "1" : fmt::to_string(fmt::join(parts, " AND "));
}

WordedCondition put_in_words(const FactTable& table, const Conjunction& conjunction, const Rows& rows) {
    std::string words;
    for (const Term& term : in_order(conjunction)) {
        words += (words.empty() ? "" : " and ") + phrase_of(table, term).words;
    }
    return {to_sql(table, conjunction), words, title_phrase(table, conjunction, rows)};
}

}  // namespace sweep::mining

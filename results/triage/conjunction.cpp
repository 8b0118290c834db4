#include "results/triage/conjunction.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernels/ops/catalogue.h"
#include "results/conditions/condition.h"
#include "results/reports/wording.h"
#include "sweeps/vector/forms.h"

namespace sweep::mining {
namespace {

bool passes_test(const Feature& feature, const Term& term, std::size_t value) {
    switch (term.test) {
        case Term::Test::kAmong:
            return std::ranges::binary_search(term.values, value);
        case Term::Test::kAtMost:
            return feature.numbers[value] <= term.number;
        case Term::Test::kBelow:
            return feature.numbers[value] < term.number;
        default:
            return std::fmod(feature.numbers[value], term.number) == 0;
    }
}

struct Phrase {
    std::string sql;
    std::string words;
};

// "the width is", "the bytes in a row are"
std::string subject_of(const Fact& fact) {
    const bool is_plural = fact.words.starts_with("the scalars") || fact.words.starts_with("the bytes");
    return fmt::format("{} {}", fact.words, is_plural ? "are" : "is");
}

// `signs` has a bit each for less, equal and greater.
Phrase comparison(const Fact& fact, unsigned signs, const Phrase& other) {
    static constexpr auto kSql = std::to_array<std::string_view>({"", "<", "=", "<=", ">", "!=", ">="});
    static constexpr auto kWords =
        std::to_array<std::string_view>({"", "below ", "", "at most ", "above ", "not ", "at least "});
    return {fmt::format("{} {} {}", fact.name, kSql.at(signs), other.sql),
            fmt::format("{} {}{}", subject_of(fact), kWords.at(signs), other.words)};
}

Phrase multiple(const Fact& fact, bool is_multiple, const Phrase& divisor) {
    return {fmt::format("{} % {} {} 0", fact.name, divisor.sql, is_multiple ? "=" : "!="),
            fmt::format("{} {}a multiple of {}", subject_of(fact), is_multiple ? "" : "not ", divisor.words)};
}

Phrase number(double value) {
    return {fmt::format("{}", value), fmt::format("{}", value)};
}

std::vector<std::string> texts_of(const Feature& feature, const Term& term) {
    std::vector<std::string> texts;
    std::ranges::transform(term.values, std::back_inserter(texts), [&](std::size_t at) { return feature.texts[at]; });
    return texts;
}

Phrase among_texts(const Feature& feature, const Term& term) {
    const std::vector<std::string> texts = texts_of(feature, term);
    std::vector<std::string> literals;
    std::ranges::transform(texts, std::back_inserter(literals), sql_literal);
    if (texts.size() == 1) {
        return comparison(*feature.fact, term.negated ? 0b101U : 0b010U, {literals[0], texts[0]});
    }
    return {fmt::format("{} {}IN ({})", feature.fact->name, term.negated ? "NOT " : "", fmt::join(literals, ", ")),
            fmt::format("{} {}{}", subject_of(*feature.fact), term.negated ? "not " : "", listed(texts, "or"))};
}

// "flag IS TRUE" reads better than "flag IS NOT NULL AND flag".
bool guards_itself(const Feature& feature) {
    return feature.fact->type == FactType::kFlag && feature.guard.starts_with(feature.fact->name);
}

Phrase phrase_of(const Feature& feature, const Term& term) {
    const Fact& fact = *feature.fact;
    const auto signs = [&](unsigned plain) { return term.negated ? plain ^ 0b111U : plain; };
    if (term.test == Term::Test::kMultipleOf) {
        return multiple(fact, !term.negated, number(term.number));
    }
    if (term.test != Term::Test::kAmong) {
        return comparison(fact, signs(term.test == Term::Test::kAtMost ? 0b011U : 0b001U), number(term.number));
    }
    if (fact.type == FactType::kText) {
        return among_texts(feature, term);
    }
    const double value = feature.numbers[term.values.at(0)];
    const bool is_set = (value != 0) != term.negated;
    if (feature.kind != Feature::Kind::kFact) {
        const Phrase other{std::string(feature.other->name), std::string(feature.other->words)};
        return feature.kind == Feature::Kind::kMultiple
                   ? multiple(fact, is_set, other)
                   : comparison(fact, signs(1U << static_cast<unsigned>(value + 1)), other);
    }
    if (fact.type == FactType::kFlag) {
        return {guards_itself(feature) ? fmt::format("{} IS {}", fact.name, is_set ? "TRUE" : "FALSE")
                                       : fmt::format("{}{}", is_set ? "" : "NOT ", fact.name),
                std::string(is_set ? fact.words : fact.opposite)};
    }
    return comparison(fact, signs(0b010U), number(value));
}

// As the table of forms says it, if it can: "in ROW_MAJOR". Otherwise "when" and the fact's own words.
std::string title_of(const Feature& feature, const Term& term) {
    // What a form says of the input, it says of the output too.
    constexpr std::string_view kOutput = "output_";
    const std::string_view name = feature.fact->name;
    const auto* form = std::ranges::find(factors(), name, &FactorRecord::fact);
    if (form == factors().end() && name.starts_with(kOutput)) {
        form = std::ranges::find(factors(), name.substr(kOutput.size()), &FactorRecord::fact);
    }
    if (form != factors().end() && feature.kind == Feature::Kind::kFact) {
        if (feature.fact->type == FactType::kFlag) {
            return std::string(form->titles.at((feature.numbers[term.values.at(0)] != 0) != term.negated ? 1 : 0));
        }
        const std::vector<std::string> texts = texts_of(feature, term);
        if (!term.negated && form->titles.size() == 1) {
            return fmt::format(fmt::runtime(form->titles[0]), listed(texts, "or"));
        }
        std::vector<std::string> titles;
        for (std::size_t level = 0; level < form->titles.size() && form->titles.size() > 1; ++level) {
            if ((std::ranges::count(texts, form->levels[level]) > 0) != term.negated) {
                titles.emplace_back(form->titles[level]);
            }
        }
        if (titles.size() == 1 || titles.size() == 2) {
            return listed(titles, "or");
        }
    }
    return "when " + phrase_of(feature, term).words;
}

// Whether a small tensor of whole tiles meets it, in DRAM or in even shards.
bool holds_for_plain_calls(const FactTable& table, const Term& term) {
    Vector vector{.op = &find_op("identity"), .shape = {{4 * kTileSide, 4 * kTileSide}}};
    const Condition condition(to_sql(table, {{term}}), Condition::Scope::kVector);
    const bool in_dram = condition.holds(vector);
    vector.memory = Memory::sharded({.grid = Grid::rectangle(2, 2)});
    return in_dram || condition.holds(vector);
}

// "in bfloat8_b when the width is 8 and the rank is 2"
std::string join_titles(const std::vector<std::string>& titles) {
    constexpr std::string_view kWhen = "when ";
    std::string phrase;
    std::string clauses;
    for (const std::string& title : titles) {
        if (title.starts_with(kWhen)) {
            clauses += clauses.empty() ? " " + title : " and " + title.substr(kWhen.size());
        } else {
            phrase += " " + title;
        }
    }
    return titles.empty() ? "" : (phrase + clauses).substr(1);
}

std::vector<Phrase> phrases_of(const FactTable& table, Conjunction conjunction) {
    std::ranges::sort(conjunction.terms, {}, [](const Term& term) { return std::pair(term.feature, term.number); });
    std::vector<Phrase> phrases;
    phrases.reserve(conjunction.terms.size());
    for (const Term& term : conjunction.terms) {
        phrases.push_back(phrase_of(table.features()[term.feature], term));
    }
    return phrases;
}

}  // namespace

double Conjunction::cost() const {
    double sum = 0;
    for (const Term& term : terms) {
        sum += term.cost;
    }
    return sum;
}

Conjunction Conjunction::with(Term term) const {
    Conjunction longer = *this;
    longer.terms.push_back(std::move(term));
    return longer;
}

Conjunction Conjunction::without(std::size_t term) const {
    Conjunction shorter = *this;
    shorter.terms.erase(shorter.terms.begin() + static_cast<std::ptrdiff_t>(term));
    return shorter;
}

Term among_values_of(const FactTable& table, std::string_view fact, const Rows& rows) {
    const std::size_t feature = table.feature_of(fact);
    std::set<std::size_t> values;
    for (const Row row : rows) {
        values.insert(table.codes(row)[feature] - table.features()[feature].code_of(0));
    }
    return {.feature = feature, .values = {values.begin(), values.end()}};
}

bool speaks_of(const FactTable& table, const Term& term, std::string_view fact) {
    const Feature& feature = table.features()[term.feature];
    return feature.fact->name == fact || (feature.other != nullptr && feature.other->name == fact);
}

Rows rows_meeting(const FactTable& table, const Conjunction& conjunction, Rows rows) {
    for (const Term& term : conjunction.terms) {
        const Feature& feature = table.features()[term.feature];
        std::erase_if(rows, [&](Row row) {
            const Code place = table.codes(row)[term.feature] - feature.null_code;
            return place == 0 || passes_test(feature, term, place - 1) == term.negated;
        });
    }
    return rows;
}

std::string to_sql(const FactTable& table, const Conjunction& conjunction) {
    std::vector<std::string> parts;
    const auto add = [&](const std::string& sql) {
        if (!sql.empty() && std::ranges::find(parts, sql) == parts.end()) {
            parts.push_back(sql);
        }
    };
    for (const Term& term : conjunction.terms) {
        const Feature& feature = table.features()[term.feature];
        add(guards_itself(feature) ? "" : feature.guard);
    }
    std::ranges::sort(parts);
    for (const Phrase& phrase : phrases_of(table, conjunction)) {
        add(phrase.sql);
    }
    return parts.empty() ? "1" : fmt::format("{}", fmt::join(parts, " AND "));
}

WordedCondition put_in_words(const FactTable& table, const Conjunction& conjunction, const Rows& rows) {
    constexpr std::size_t kLongestPhrase = 80;
    std::vector<std::string> words;
    std::ranges::transform(phrases_of(table, conjunction), std::back_inserter(words), &Phrase::words);
    const bool names_dtype =
        std::ranges::any_of(conjunction.terms, [&](const Term& term) { return speaks_of(table, term, "dtype"); });
    // A term that a plain call meets only spares some other form, and comes last.
    std::multimap<std::pair<bool, std::size_t>, std::string> ranked;
    for (const Term& term : conjunction.terms) {
        // A title names the ops itself, and the other two tell how the suite was written.
        if (!speaks_of(table, term, "op") && !speaks_of(table, term, "stimulus") && !speaks_of(table, term, "params")) {
            const std::string title = title_of(table.features()[term.feature], term);
            const bool is_second_dtype =
                names_dtype && speaks_of(table, term, "output_dtype") && title.starts_with("in ");
            ranked.emplace(std::pair(holds_for_plain_calls(table, term), rows_meeting(table, {{term}}, rows).size()),
                           is_second_dtype ? "with the output " + title : title);
        }
    }
    std::vector<std::string> titles;
    for (const auto& [rank, title] : ranked) {
        titles.push_back(title);
        const bool says_little = rank.first && rank.second * 4 > rows.size() * 3;
        if (titles.size() > 1 && (says_little || join_titles(titles).size() > kLongestPhrase)) {
            titles.pop_back();
        }
    }
    return {to_sql(table, conjunction), fmt::format("{}", fmt::join(words, " and ")), join_titles(titles)};
}

}  // namespace sweep::mining

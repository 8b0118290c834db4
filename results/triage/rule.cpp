#include "results/triage/rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

// `signs` has a bit each for less, equal and greater.
Phrase comparison(const Fact& fact, unsigned signs, const Phrase& other) {
    static constexpr auto kSql = std::to_array<std::string_view>({"", "<", "=", "<=", ">", "!=", ">="});
    static constexpr auto kWords =
        std::to_array<std::string_view>({"", "is below", "is", "is at most", "is above", "is not", "is at least"});
    return {fmt::format("{} {} {}", fact.name, kSql.at(signs), other.sql),
            fmt::format("{} {} {}", fact.words, kWords.at(signs), other.words)};
}

Phrase multiple(const Fact& fact, bool is_multiple, const Phrase& divisor) {
    return {fmt::format("{} % {} {} 0", fact.name, divisor.sql, is_multiple ? "=" : "!="),
            fmt::format("{} is {}a multiple of {}", fact.words, is_multiple ? "" : "not ", divisor.words)};
}

Phrase number(double value) {
    return {fmt::format("{}", value), fmt::format("{}", value)};
}

Phrase among_texts(const Feature& feature, const Term& term) {
    std::vector<std::string> texts;
    texts.reserve(term.values.size());
    for (const std::size_t value : term.values) {
        texts.push_back(feature.texts[value]);
    }
    // They are names from our own tables, so none holds a quote.
    const std::string list = fmt::format("'{}'", fmt::join(texts, "', '"));
    if (texts.size() == 1) {
        return comparison(*feature.fact, term.negated ? 0b101U : 0b010U, {list, texts[0]});
    }
    const std::string last = texts.back();
    texts.pop_back();
    return {
        fmt::format("{} {}IN ({})", feature.fact->name, term.negated ? "NOT " : "", list),
        fmt::format("{} is {}{} or {}", feature.fact->words, term.negated ? "not " : "", fmt::join(texts, ", "), last)};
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

// In the order of the facts, so that one rule has one text however it was found.
std::vector<Phrase> phrases_of(const FactTable& table, Rule rule) {
    std::ranges::sort(rule.terms, {}, [](const Term& term) { return std::pair(term.feature, term.number); });
    std::vector<Phrase> phrases;
    phrases.reserve(rule.terms.size());
    for (const Term& term : rule.terms) {
        phrases.push_back(phrase_of(table.features()[term.feature], term));
    }
    return phrases;
}

}  // namespace

double Rule::cost() const {
    double sum = 0;
    for (const Term& term : terms) {
        sum += term.cost;
    }
    return sum;
}

Rule Rule::with(Term term) const {
    Rule longer = *this;
    longer.terms.push_back(std::move(term));
    return longer;
}

Rule Rule::without(std::size_t term) const {
    Rule shorter = *this;
    shorter.terms.erase(shorter.terms.begin() + static_cast<std::ptrdiff_t>(term));
    return shorter;
}

bool holds(const FactTable& table, const Term& term, Row row) {
    const Feature& feature = table.features()[term.feature];
    const Code place = table.codes(row)[term.feature] - feature.null_code;
    return place != 0 && passes_test(feature, term, place - 1) != term.negated;
}

bool speaks_of(const FactTable& table, const Rule& rule, std::string_view fact) {
    return std::ranges::any_of(rule.terms, [&](const Term& term) {
        const Feature& feature = table.features()[term.feature];
        return feature.fact->name == fact || (feature.other != nullptr && feature.other->name == fact);
    });
}

Rows rows_meeting(const FactTable& table, const Rule& rule, const Rows& rows) {
    Rows kept = rows;
    for (const Term& term : rule.terms) {
        const Feature& feature = table.features()[term.feature];
        std::vector<bool> holds{false};
        for (std::size_t value = 0; value < feature.size(); ++value) {
            holds.push_back(passes_test(feature, term, value) != term.negated);
        }
        std::erase_if(kept, [&](Row row) { return !holds[table.codes(row)[term.feature] - feature.null_code]; });
    }
    return kept;
}

std::string to_sql(const FactTable& table, const Rule& rule) {
    std::vector<std::string> parts;
    const auto add = [&](const std::string& sql) {
        if (!sql.empty() && std::ranges::find(parts, sql) == parts.end()) {
            parts.push_back(sql);
        }
    };
    for (const Term& term : rule.terms) {
        const Feature& feature = table.features()[term.feature];
        add(guards_itself(feature) ? "" : feature.guard);
    }
    std::ranges::sort(parts);
    for (const Phrase& phrase : phrases_of(table, rule)) {
        add(phrase.sql);
    }
    return parts.empty() ? "1" : fmt::format("{}", fmt::join(parts, " AND "));
}

std::string to_words(const FactTable& table, const Rule& rule) {
    std::vector<std::string> parts;
    for (const Phrase& phrase : phrases_of(table, rule)) {
        parts.push_back(phrase.words);
    }
    return fmt::format("{}", fmt::join(parts, " and "));
}

std::string to_sql(const FactTable& table, const std::vector<Rule>& rules) {
    std::vector<std::string> parts;
    std::ranges::transform(rules, std::back_inserter(parts), [&](const Rule& rule) { return to_sql(table, rule); });
    // In brackets as a whole too, so that it can be pasted after an AND.
    return parts.size() == 1 ? parts[0] : fmt::format("(({}))", fmt::join(parts, ") OR ("));
}

std::string to_words(const FactTable& table, const std::vector<Rule>& rules) {
    std::vector<std::string> parts;
    std::ranges::transform(rules, std::back_inserter(parts), [&](const Rule& rule) { return to_words(table, rule); });
    return fmt::format("{}", fmt::join(parts, ", or where "));
}

}  // namespace sweep::mining

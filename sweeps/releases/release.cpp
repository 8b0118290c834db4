#include "sweeps/releases/release.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/facts.h"

namespace sweep {

// Made by embed_files in CMakeLists.txt.
const std::map<std::string_view, std::string_view>& release_files();

namespace {

// Major and minor.
using Version = std::pair<unsigned, unsigned>;

std::optional<Version> parse_version(std::string_view text) {
    text.remove_prefix(text.starts_with('v') || text.starts_with('V') ? 1 : 0);
    const char* end = text.data() + text.size();
    Version version;
    const auto [dot, error] = std::from_chars(text.data(), end, version.first);
    const bool whole = error == std::errc{} && dot != end && *dot == '.' &&
                       std::from_chars(dot + 1, end, version.second).ec == std::errc{};
    return whole ? std::optional(version) : std::nullopt;
}

// A build from a checkout without tags calls itself 0.0.0.dev0 or 0.1.dev1.
std::optional<Version> released_version(std::string_view text) {
    const std::optional<Version> version = parse_version(text);
    return version > Version{0, 1} ? version : std::nullopt;
}

Release parse_release(const Json& json) {
    expect_keys(json, "a release",
                {"version", "reserved_l1_bytes", "wide_row_major_shards", "odd_row_bytes", "composite", "rules"});
    const auto key = [&](const char* name) -> const Json& { return required_key(json, "a release", name); };
    Release release{.version = as_text(key("version"), "version"),
                    .wide_row_major_shards = as_flag(key("wide_row_major_shards"), "wide_row_major_shards"),
                    .odd_row_bytes = as_flag(key("odd_row_bytes"), "odd_row_bytes")};
    check_runtime_flag(release.version);
    for (const Chip& chip : chips()) {
        const std::string arch(chip.arch);
        release.reserved_l1_bytes[arch] = as_integer(
            required_key(key("reserved_l1_bytes"), "reserved_l1_bytes", arch.c_str()), arch, 0, chip.l1_bytes);
    }
    for (const Json& name : as_array(key("composite"), "composite")) {
        release.composite.push_back(&find_op(as_text(name, "an op")));
    }
    for (const Json& rule : as_array(key("rules"), "rules")) {
        expect_keys(rule, "a rule", {"rule", "where", "reason"});
        const auto text = [&](const char* name) { return as_text(required_key(rule, "a rule", name), name); };
        release.rules.push_back({text("rule"), text("where"), text("reason")});
    }
    return release;
}

std::vector<Release> read_releases() {
    std::vector<Release> all;
    for (const auto& [name, text] : release_files()) {
        try {
            all.push_back(parse_release(parse_json(text)));
        } catch (const InputError& error) {
            throw InputError(fmt::format("sweeps/releases/{}: {}", name, error.what()));
        }
    }
    std::ranges::sort(all, {}, [](const Release& release) { return parse_version(release.version); });
    return all;
}

std::string fact_text(const FactValue& value) {
    return std::visit(
        []<typename Value>(const Value& held) -> std::string {
            if constexpr (std::is_same_v<Value, std::monostate>) {
                return "none";
            } else {
                return fmt::to_string(held);
            }
        },
        value);
}

}  // namespace

std::string ReleaseRule::reason_for(const Vector& vector) const {
    const FactSource source{vector, vector.input_placement(), vector.output_placement()};
    const std::span<const Fact> facts = vector_facts();
    std::string text;
    std::string_view rest = reason;
    for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
        const std::size_t close = rest.find('}', open);
        const auto fact = std::ranges::find(facts, rest.substr(open + 1, close - open - 1), &Fact::name);
        if (close == std::string_view::npos || fact == facts.end()) {
            throw InputError(fmt::format("the reason of the rule {} has braces that name no fact", rule));
        }
        text.append(rest.substr(0, open)).append(fact_text(fact->of(source)));
        rest.remove_prefix(close + 1);
    }
    return text.append(rest);
}

TensorLimits Release::limits(const Chip& chip) const {
    return {chip, reserved_l1_bytes.at(std::string(chip.arch)), wide_row_major_shards, odd_row_bytes};
}

bool Release::is_composite(const UnaryOp& op) const {
    return op.is_gradient() || std::ranges::find(composite, &op) != composite.end();
}

int Release::cost(const UnaryOp& op) const {
    return op.implementation == Implementation::kComposite && !is_composite(op) ? 1 : op.cost;
}

std::span<const Release> releases() {
    static const std::vector<Release> all = read_releases();
    return all;
}

const Release& newest_release() {
    return releases().back();
}

const Release& release_for(std::string_view runtime) {
    const std::optional<Version> version = released_version(runtime);
    std::span<const Release> older = releases();
    while (version && older.size() > 1 && parse_version(older.back().version) > version) {
        older = older.first(older.size() - 1);
    }
    return older.back();
}

std::string release_note(std::string_view runtime) {
    if (released_version(runtime)) {
        return {};
    }
    return fmt::format(
        "TT-NN's version {} names no release, so the rules of the newest, {}, apply; --runtime chooses others",
        quote(runtime), newest_release().version);
}

void check_runtime_flag(std::string_view text) {
    constexpr std::string_view kAllowed = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.+-_";
    if (!parse_version(text) || text.find_first_not_of(kAllowed) != std::string_view::npos) {
        throw InputError(
            fmt::format("--runtime takes a version of TT-NN, such as 0.59 or 0.81.1, not {}", quote(text)));
    }
}

}  // namespace sweep

#include "sweeps/import/foreign_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "shard_spec/error.h"
#include "shard_spec/names.h"
#include "sweeps/json/json_records.h"

namespace sweep {
namespace {

struct ForeignKind {
    std::string_view name{};
    std::string_view advice = "`sweep record -- python model.py` writes a program's calls in a form that it does";
};

// `head` has no white space.
ForeignKind foreign_kind(std::string_view head, const std::string& extension) {
    const auto starts = [&](std::initializer_list<std::string_view> texts) {
        return std::ranges::any_of(texts, [&](std::string_view text) { return head.starts_with(text); });
    };
    const auto has = [&](std::initializer_list<std::string_view> texts) {
        return std::ranges::any_of(texts, [&](std::string_view text) { return head.find(text) != head.npos; });
    };
    const auto is_named = [&](std::initializer_list<std::string_view> endings) {
        return std::ranges::any_of(endings, [&](std::string_view one) { return equal_ignoring_case(one, extension); });
    };
    if (starts({"{", "["})) {
        return {has({"\"node_type\":"}) ? "a graph that ttnn.graph captured" : ""};
    }
    if (starts({"SQLiteformat3"})) {
        return {"an SQLite database", "`sweep export` writes a run of ours as JSON Lines, and --db opens one"};
    }
    if (starts({"\x1F\x8B", "PK\x03\x04", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "BZh"})) {
        return {"compressed data", "unpack it first"};
    }
    if (starts({"\xFF\xFE", "\xFE\xFF"})) {
        return {"UTF-16 text", "save it as UTF-8"};
    }
    if (is_named({".mlir", ".mlirbc"}) || starts({"module{", "module@", "moduleattributes", "#loc"}) ||
        has({"func.func", "#ttnn.ttnn_layout<", "=\"ttnn.", "=\"ttir."})) {
        return {"MLIR"};
    }
    if (has({"OPCODE,", "OPCODE;", "\"OPCODE\"", "GLOBALCALLCOUNT"}) || starts({"ARCH:"})) {
        return {"the profiler's CSV"};
    }
    if (is_named({".py"}) || starts({"importttnn", "importtorch"})) {
        return {"a Python program"};
    }
    if (is_named({".csv", ".tsv"})) {
        return {"CSV"};
    }
    if (is_named({".yaml", ".yml"})) {
        return {"YAML"};
    }
    if (starts({"<"})) {
        return {"XML or HTML"};
    }
    return {head.find('\0') != head.npos ? "binary data" : ""};
}

}  // namespace

void refuse_foreign_file(const std::filesystem::path& path) {
    const std::string head = squeezed_head(path);
    if (const ForeignKind kind = foreign_kind(head, path.extension().string()); !kind.name.empty()) {
        throw InputError(
            fmt::format("{}: this is {}, which sweep does not read; {}", path.string(), kind.name, kind.advice));
    }
}

}  // namespace sweep

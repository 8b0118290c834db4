#include "results/exchange/export.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "results/exchange/result_json.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

std::string csv_cell(const SQLite::Column& column) {
    if (column.isFloat()) {
        return fmt::format("{}", column.getDouble());
    }
    if (!column.isText()) {
        return column.getString();
    }
    std::string text = valid_text(column.getString());
    // A spreadsheet would run it as a formula.
    if (text.find_first_of("=+-@\t\r") == 0) {
        text.insert(text.begin(), '\'');
    }
    if (text.find_first_of(",;\"\r\n") == std::string::npos) {
        return text;
    }
    std::string quoted(1, '"');
    for (const char letter : text) {
        quoted.append(letter == '"' ? 2 : 1, letter);
    }
    return quoted + '"';
}

// The columns of `facts`, but for the vector's key, which means nothing outside the database.
void write_csv(const Export& job) {
    SQLite::Statement query(
        job.database,
        fmt::format("SELECT * FROM facts WHERE run = {} AND ({}\n) ORDER BY vector_key", job.run.number, job.where));
    const auto print_row = [&](const auto& cell) {
        std::vector<std::string> cells;
        for (int column = 0; column < query.getColumnCount(); ++column) {
            if (std::string_view(query.getColumnName(column)) != "vector_key") {
                cells.emplace_back(cell(column));
            }
        }
        job.print(fmt::format("{}\r\n", fmt::join(cells, ",")));
    };
    print_row([&](int column) { return query.getColumnName(column); });
    while (query.executeStep()) {
        print_row([&](int column) { return csv_cell(query.getColumn(column)); });
    }
}

void write_jsonl(const Export& job) {
    job.for_each([&](const StoredResult& stored) { job.print(dump_json(result_json(job.run, stored)) + '\n'); });
}

}  // namespace

void Export::write(ExportFormat format) const {
    constexpr std::array kWriters{write_jsonl, write_csv, write_junit, write_markdown, write_tt_metal};
    // One snapshot, also of a run that is still being written.
    const ReadTransaction reading(database);
    kWriters.at(static_cast<std::size_t>(format))(*this);
}

void Export::for_each(const std::function<void(const StoredResult&)>& take) const {
    for_each_result(database, run.number, take, where);
}

void Export::print(std::string_view text) const {
    if (std::fwrite(text.data(), 1, text.size(), out) != text.size()) {
        throw MachineError("cannot write the export: " + std::generic_category().message(errno));
    }
}

std::string valid_text(std::string_view text) {
    constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
    const bool is_ascii = std::ranges::all_of(text, [](unsigned char code) { return code < 0x80; });
    const std::string utf8 = is_ascii ? std::string(text) : parse_json(dump_json(text)).get<std::string>();
    std::string clean;
    for (std::string_view rest = utf8; !rest.empty();) {
        const char letter = rest.front();
        const bool is_control =
            static_cast<unsigned char>(letter) < ' ' && letter != '\t' && letter != '\n' && letter != '\r';
        const std::size_t size = rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF") ? 3 : 1;
        clean += is_control || size > 1 ? kReplacement : rest.substr(0, 1);
        rest.remove_prefix(size);
    }
    return clean;
}

}  // namespace sweep

#include <fmt/format.h>

#include <algorithm>

#include "harness/investigate/python_calls.h"
#include "harness/investigate/repro.h"

namespace sweep {
namespace {

// The fence is longer than any run of backticks inside, so that a device's message stays text.
std::string fenced(std::string_view language, std::string_view text) {
    std::string fence = "```";
    while (text.find(fence) != std::string_view::npos) {
        fence += '`';
    }
    return fmt::format("{0}{1}\n{2}{3}{0}\n\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

std::string table_row(std::string_view name, std::string_view value) {
    std::string cell;
    for (const char letter : value) {
        const bool is_markup = std::string_view("\\`*[]<>|&").find(letter) != std::string_view::npos;
        cell += is_markup ? "\\" : "";
        cell += letter == '\n' || letter == '\r' ? ' ' : letter;
    }
    return fmt::format("| {} | {} |\n", name, value.empty() ? "not known" : cell);
}

}  // namespace

std::string repro_ticket(const Subject& subject, const std::vector<Vector>& earlier, const std::string& core_picture) {
    const Vector& vector = subject.vector;
    std::string text = fmt::format("# `ttnn.{}`{}: `{}`\n\n| | |\n|---|---|\n", vector.op->function(),
                                   subject.result ? ", " + describe_status(*subject.result) : "", describe(vector));
    text += table_row("Device", describe_device(subject.run));
    text += table_row("Chip", subject.run.chip);
    text += table_row("Runtime version", subject.run.runtime);
    text += table_row("Input shard spec", describe_placement(vector.input_placement()));
    text += table_row("Output shard spec", describe_placement(vector.output_placement()));
    text += table_row("Scalars", params_json(vector));
    text += table_row("Vector id", subject.stored.id) + "\n";
    if (subject.result && !subject.result->message.empty()) {
        text += "## What happens\n\n" + fenced("text", subject.result->message);
    }
    if (!core_picture.empty()) {
        text +=
            "The output's shard on each core; `*` marks those with wrong elements.\n\n" + fenced("text", core_picture);
    }
    text += "## To reproduce\n\n" + fenced("python", python_upload(vector) + python_call(vector));
    text += fmt::format("Put the attached `{0}` and `{1}` in one folder, and run `pytest {0}`.\n\n",
                        repro_test_name(vector), repro_data_name(vector));
    if (!earlier.empty()) {
        text += "It passes alone. The test first runs these, whose input files are attached too:\n\n";
        for (const Vector& other : earlier) {
            text += fmt::format("- `{} {}`\n", other.op->name, describe(other));
        }
        text += "\n";
    }
    text += "The vector, for `sweep run --vectors`:\n\n" + fenced("json", subject.stored.json);
    text.pop_back();
    return text;
}

}  // namespace sweep

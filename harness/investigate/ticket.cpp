#include <fmt/format.h>

#include <algorithm>

#include <nlohmann/json.hpp>
#include "harness/investigate/python_calls.h"
#include "harness/investigate/repro.h"
#include "harness/investigate/snippet.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/ttnn_call.h"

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

std::string ticket_text(const Subject& subject, const std::vector<Vector>& earlier, const Finding* finding,
                        const std::string& core_picture, bool has_files) {
    const Vector& vector = subject.vector;
    const Run& run = subject.run;
    const Result result = subject.result.value_or(Result{});
    std::string text = fmt::format("# `{}`{}: `{}`\n\n| | |\n|---|---|\n", python_function(*vector.op),
                                   subject.result ? ", " + describe_status(result) : "", describe(vector));
    text += table_row("Device", describe_device(run));
    text += table_row("Chip", run.chip);
    text += table_row("Runtime version",
                      run.runtime + (run.runtime_commit.empty() ? "" : ", tt-metal " + run.runtime_commit));
    text += table_row("Input shard spec", describe_placement(vector.input_placement()));
    text += table_row("Output shard spec", describe_placement(vector.output_placement()));
    text += table_row("Scalars", params_json(vector));
    text += table_row("Vector id", subject.stored.id) + "\n";
    if (finding != nullptr) {
        text += fmt::format("## When\n\n{}\n\n",
                            finding->confirmed ? "This condition is confirmed." : "This condition is a guess.");
        text += fenced("sql", finding->condition);
        text += fenced("text", fmt::format("{}\n{}\nops: {}", describe_counts(*finding), finding->evidence,
                                           name_ops(finding->ops)));
    }
    if (!result.message.empty()) {
        text += "## What happens\n\n" + fenced("text", result.message);
    }
    if (const Json worst = Json::parse(result.worst, nullptr, false); worst.is_object()) {
        text += "| The worst element | |\n|---|---|\n";
        for (const char* key : {"index", "input", "got", "want"}) {
            const Json value = worst.value(key, Json());
            text += table_row(key, value.is_string() ? value.get<std::string>() : dump_json(value));
        }
        text += "\n";
    }
    if (!core_picture.empty()) {
        text +=
            "The output's shard on each core; `*` marks those with wrong elements.\n\n" + fenced("text", core_picture);
    }
    text += "## To reproduce\n\n" + fenced("python", python_snippet(vector, result, earlier));
    if (has_files) {
        text += fmt::format(
            "For the very same values, put the attached `{0}` and `{1}` in one folder, and run `pytest {0}`.\n\n",
            repro_test_name(vector), repro_data_name(vector));
    }
    if (!earlier.empty()) {
        text += "It passes alone. These run first:\n\n";
        for (const Vector& other : earlier) {
            text += fmt::format("- `{} {}`\n", other.op->name, describe(other));
        }
        text += "\n";
    }
    text += "The vector, for `sweep run --vectors`:\n\n" + fenced("json", subject.stored.json);
    text.pop_back();
    return text;
}

std::string watcher_section(const Account& watched) {
    const std::string start =
        "\n## With the watcher\n\nThe call was made once more, with `TT_METAL_WATCHER=1 TT_METAL_LLK_ASSERTS=1`. ";
    if (watched.ending == Ending::kAnswered) {
        return start + "It ran to its end, and the watcher found nothing.\n";
    }
    std::string text = start + (watched.watcher.empty() ? "The watcher named no core, and the call ended so:\n\n"
                                                        : "The watcher stopped it:\n\n");
    text += fenced("text",
                   watched.watcher.empty() ? watched.message.substr(0, watched.message.find('\n')) : watched.watcher);
    text.pop_back();
    return text;
}

}  // namespace sweep

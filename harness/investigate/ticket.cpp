#include "harness/investigate/ticket.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/investigate/script_values.h"
#include "harness/trial/verdict.h"
#include "results/exchange/markdown_text.h"
#include "results/store/symptom.h"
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
    return fmt::format("| {} | {} |\n", name, value.empty() ? "not known" : markdown_plain(value));
}

std::string condition_section(const Finding& finding) {
    constexpr std::array<std::string_view, kNames<Standing>.size()> kSentences{
        "This condition is a guess.", "This condition is confirmed.", "These calls were measured."};
    return fmt::format("## When\n\n{}\n\n", kSentences.at(static_cast<std::size_t>(finding.standing))) +
           fenced("sql", finding.condition) +
           fenced("text",
                  fmt::format("{}\n{}\nops: {}", describe_counts(finding), finding.evidence, name_ops(finding.ops)));
}

std::string describe_script_run(const std::optional<Account>& run, const Result& failure) {
    if (!run) {
        return "This script has not been run.\n\n";
    }
    const std::string& words = run->ending == Ending::kAnswered ? run->mismatch : run->message;
    const std::string ending = words.empty() ? "" : fenced("text", printable(words));
    if (shows_failure(*run, failure)) {
        return "This script was run on that device, and showed the fault:\n\n" + ending;
    }
    return fmt::format(
        "**This script was run on that device, and did not show the fault.** {}\n\n{}",
        words.empty() ? "It passed; `sweep repro` writes one with the run's very inputs." : "It ended so:", ending);
}

std::string watcher_section(const Account& watched) {
    const std::string start =
        "## With the watcher\n\nThe call was made once more, with `TT_METAL_WATCHER=1 TT_METAL_LLK_ASSERTS=1`. ";
    if (watched.ending == Ending::kAnswered) {
        return start + "It ran to its end, and the watcher found nothing.\n\n";
    }
    return start +
           (watched.watcher.empty() ? "The watcher named no core, and the call ended so:\n\n"
                                    : "The watcher stopped it:\n\n") +
           fenced("text", watched.watcher.empty() ? printable(watched.message) : watched.watcher);
}

}  // namespace

bool shows_failure(const Account& script_run, const Result& failure) {
    if (script_run.ending == Ending::kAnswered) {
        return failure.status == Status::kFail && !script_run.mismatch.empty();
    }
    // A script tells no stage, and only an error has the runtime's own words.
    const Status status = status_by_itself(script_run.ending);
    return same_symptom({status, std::nullopt, "", status == Status::kError ? message_pattern(script_run.message) : ""},
                        symptom_of(failure));
}

std::string ticket_text(const Ticket& ticket) {
    const Subject& subject = ticket.plan.subject;
    const Vector& vector = subject.vector;
    const Run& run = subject.run;
    const Result result = subject.result.value_or(Result{});
    const std::string call = fmt::format("`{}`{}: `{}`", python_function(*vector.op),
                                         subject.result ? ", " + describe_status(result) : "", describe(vector));
    std::string text =
        fmt::format("# {}\n\n| | |\n|---|---|\n",
                    ticket.finding == nullptr ? call : markdown_plain(ticket.finding->title) + "\n\n" + call);
    text += table_row("Device", describe_device(run));
    text += table_row("Chip", run.chip);
    text += table_row("Runtime version",
                      run.runtime + (run.runtime_commit.empty() ? "" : ", tt-metal " + run.runtime_commit));
    text += table_row("Input shard spec", describe_placement(vector.input_placement()));
    text += table_row("Output shard spec", describe_placement(vector.output_placement()));
    text += table_row("Scalars", params_json(vector));
    text += table_row("Vector id", subject.stored.id) + "\n";
    text += ticket.finding == nullptr ? "" : condition_section(*ticket.finding);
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
    if (!ticket.core_picture.empty()) {
        text += "The output's shard on each core; `*` marks those with wrong elements.\n\n" +
                fenced("text", ticket.core_picture);
    }
    text += "## To reproduce\n\n" + fenced("python", inline_script(ticket.plan)) +
            describe_script_run(ticket.script_run, result);
    if (ticket.has_files) {
        text += fmt::format(
            "For the very same values, put the attached `{0}` and `{1}` in one folder, and run `pytest {0}`.\n\n",
            repro_test_name(vector), repro_data_name(vector));
    }
    if (!ticket.plan.earlier.empty()) {
        text += "It passes alone. These run first:\n\n";
        for (const Vector& other : ticket.plan.earlier) {
            text += fmt::format("- `{} {}`\n", other.op->name, describe(other));
        }
        text += "\n";
    }
    text += "The vector, for `sweep run --vectors`:\n\n" + fenced("json", subject.stored.json);
    text += ticket.watched ? watcher_section(*ticket.watched) : "";
    text.pop_back();
    return text;
}

}  // namespace sweep

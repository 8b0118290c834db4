// sweep record: runs a program as it is, and writes its unary TT-NN calls as vectors.
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "harness/cli/command.h"
#include "harness/record/program.h"
#include "harness/record/recorder_folder.h"
#include "harness/record/recording.h"
#include "results/exchange/output_file.h"
#include "results/reports/wording.h"
#include "results/store/runs.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

constexpr const char* kDefaultRecording = "calls.jsonl";

// Standard output is the program's. A failure to write here must not change the exit status.
void tell_of_recording(const std::string& text) {
    std::fputs(fmt::format("sweep record: {}\n", printable(text)).c_str(), stderr);
}

class RecordCommand final : public Command {
    void declare(Flags& flags) override {
        flags.add_file("--out", named_file_, "Where the calls go; by default calls.jsonl");
        flags.add("--no-values", no_values_, "Never read a tensor back, and so record no ranges");
        flags.add("COMMAND", words_, "The program and its arguments, after --");
    }

    ExitStatus run() override {
        if (words_.empty()) {
            throw InputError("say what to record, as in: sweep record -- python model.py");
        }
        check_file();
        return static_cast<ExitStatus>(end_like(record()));
    }

    std::filesystem::path file() const { return named_file_.empty() ? kDefaultRecording : named_file_; }

    // Before the program starts, since it may run for hours.
    void check_file() const {
        std::error_code unseen;
        if (exists(file(), unseen) && !is_regular_file(file(), unseen)) {
            throw InputError(fmt::format("cannot write {}: it is not a regular file", quote(file().string())));
        }
        if (named_file_.empty() && exists(file(), unseen) && !is_recording(file())) {
            throw InputError(
                fmt::format("{0} is not a recording, so it is left as it is; choose a file with --out, "
                            "or replace this one with --out {0}",
                            kDefaultRecording));
        }
        const std::filesystem::path folder = weakly_canonical(absolute(file()), unseen).parent_path();
        if (access((folder / ".").c_str(), W_OK) != 0) {
            throw InputError(
                fmt::format("cannot write {}: {}", quote(file().string()), std::generic_category().message(errno)));
        }
    }

    // Returns the wait status to end with.
    int record() const {
        const RecorderFolder folder(!no_values_);
        std::optional<UserProgram> program;
        try {
            program.emplace(words_, folder.path());
        } catch (const std::system_error& error) {
            tell_of_recording(error.what());
            constexpr int kNotFound = 127;
            constexpr int kCannotRun = 126;
            return W_EXITCODE(error.code().value() == ENOENT ? kNotFound : kCannotRun, 0);
        }
        std::chrono::seconds pause(2);
        std::optional<int> status;
        while (!(status = program->wait_for(pause))) {
            const auto start = std::chrono::steady_clock::now();
            save_so_far(folder);
            constexpr int kPausePerSave = 100;
            const auto took = std::chrono::steady_clock::now() - start;
            pause = std::max(pause, std::chrono::ceil<std::chrono::seconds>(took * kPausePerSave));
        }
        try {
            conclude(Recording(folder.path()));
        } catch (const std::exception& error) {
            tell_of_recording(fmt::format("error: {}", error.what()));
            return *status != 0 ? *status : W_EXITCODE(kExitIncomplete, 0);
        }
        return *status;
    }

    // A scheduler may kill this process together with the program. If this fails, the last save says so.
    void save_so_far(const RecorderFolder& folder) const {
        try {
            if (const Recording recording(folder.path()); recording.distinct_calls() > 0) {
                replace_file(file(), recording.text());
            }
        } catch (const std::exception&) {
        }
    }

    void conclude(const Recording& recording) const {
        // A misspelt script must not cost the last recording.
        if (std::error_code unseen; recording.saw_ttnn() || !exists(file(), unseen)) {
            replace_file(file(), recording.text());
            tell_of_recording(fmt::format("wrote {} to {}, of {} made",
                                          counted(recording.distinct_calls(), "distinct call"), file().string(),
                                          counted(recording.all_calls(), "call")));
        } else {
            tell_of_recording(fmt::format("{} is left as it was", file().string()));
        }
        if (!recording.saw_ttnn()) {
            tell_of_recording(
                "no process imported ttnn under the recorder, which needs PYTHONPATH to reach Python, without -E, -I "
                "or -S");
        }
        std::ranges::for_each(recording.remarks(), tell_of_recording);
        if (recording.distinct_calls() > 0) {
            std::fputs(
                fmt::format("Next:\n  sweep explain --vectors {}\n", printable(shell_word(file().string()))).c_str(),
                stderr);
        }
    }

    std::string named_file_;
    bool no_values_ = false;
    std::vector<std::string> words_;
};

const Registration<RecordCommand> kRecord({"record", Activity::kModels,
                                           "Run a program as it is, and write its unary calls as vectors",
                                           "-- python model.py"});

}  // namespace
}  // namespace sweep

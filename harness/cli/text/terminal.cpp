#include "harness/cli/text/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cstdio>

#include "results/reports/rates.h"
#include "results/reports/wording.h"
#include "results/store/call_sites_json.h"
#include "sweeps/import/call_sites.h"

namespace sweep {
namespace {

// The summary sorts the rest into causes.
constexpr std::int64_t kMostFailuresShown = 10;
constexpr std::string_view kClearLine = "\r\033[K";

// A closed pipe must not end the night, so errors are left for `main` to find.
void put(const std::string& text) {
    std::fputs(text.c_str(), stdout);
}

std::string clock_text(std::int64_t seconds) {
    return fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::size_t terminal_columns() {
    winsize size{};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

Terminal::Terminal(std::string database, std::optional<Clock::time_point> deadline)
    : database_(std::move(database)), deadline_(deadline), interactive_(isatty(STDOUT_FILENO) != 0) {}

Terminal::~Terminal() {
    if (interactive_) {
        put(std::string(kClearLine));
    }
}

void Terminal::on_start(const Run& run, std::int64_t tasks, bool resumed) {
    run_ = run;
    tasks_ = tasks;
    start_ = Clock::now();
    next_progress_ = in_seconds(interactive_ ? 0 : 10);
    print_line(fmt::format("{} run {} on {}: {} of its {} vectors to run", resumed ? "Resuming" : "Starting",
                           run.number, describe_device(run), with_commas(tasks), with_commas(run.planned)));
}

void Terminal::on_events(const std::vector<Event>& events) {
    for (const Event& event : events) {
        std::visit([&](const auto& happening) { show(happening); }, event);
    }
    if (Clock::now() >= next_progress_) {
        next_progress_ = in_seconds(interactive_ ? 0.1 : 30);
        put(interactive_ ? std::string(kClearLine) + progress().substr(0, terminal_columns() - 1) : progress() + "\n");
    }
    std::fflush(stdout);
}

void Terminal::show(const Finished& finished) {
    const Result& result = finished.result;
    ++done_;
    failed_ += is_failure(result.status) ? 1 : 0;
    if (!result.is_red() || ++shown_ > kMostFailuresShown + 1) {
        return;
    }
    if (shown_ > kMostFailuresShown) {
        print_line("More failures follow; they are counted, and sorted into causes at the end.");
        return;
    }
    std::string label(result.unstable ? "unstable" : name_of(result.status));
    std::ranges::transform(label, label.begin(),
                           [](char letter) { return letter == '_' ? letter : letter - 'a' + 'A'; });
    const std::string sites = printable(name_call_sites(call_sites_of(result)));
    print_line(fmt::format("{} {} {}{}  {}\n     rerun: {}", label, finished.task->vector().op->name,
                           short_id(finished.task->id), sites.empty() ? "" : " at " + sites,
                           result.unstable ? "failed, and then passed in a fresh worker" : printable(result.message),
                           rerun_line(run_, id_text(finished.task->id), database_)));
}

void Terminal::show(const Withdrawn& withdrawn) {
    --done_;
    failed_ -= is_failure(withdrawn.status) ? 1 : 0;
}

// The summary has every note; these are the ones that someone watching can act on.
void Terminal::show(const Note& note) {
    if (done_ < tasks_) {
        print_line("warning: " + printable(note.text));
    }
}

void Terminal::print_line(const std::string& line) {
    put(fmt::format("{}{}\n", interactive_ ? kClearLine : "", line));
}

std::string Terminal::progress() const {
    constexpr std::int64_t kBarWidth = 24;
    const std::int64_t filled = kBarWidth * done_ / std::max<std::int64_t>(tasks_, 1);
    const std::string bar = fmt::format("[{:{}}] ", std::string(filled, '#'), kBarWidth);
    const double seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    double left = seconds * static_cast<double>(tasks_ - done_) / static_cast<double>(std::max<std::int64_t>(done_, 1));
    if (deadline_) {
        left = std::min(left, std::max(0.0, std::chrono::duration<double>(*deadline_ - Clock::now()).count()));
    }
    return fmt::format("{}{} of {}, {} failed, ETA {}", interactive_ ? bar : "", with_commas(done_),
                       with_commas(tasks_), with_commas(failed_),
                       done_ == 0 ? "unknown" : clock_text(static_cast<std::int64_t>(left)));
}

}  // namespace sweep

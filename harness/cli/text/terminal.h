// A run as people watch it: a progress bar on a terminal, and plain lines in a pipe.
#pragma once

#include "harness/run/runner.h"

namespace sweep {

class Terminal final : public RunListener {
public:
    // No ETA lies past the deadline.
    Terminal(std::string database, std::optional<Clock::time_point> deadline);
    ~Terminal() override;

    void on_start(const Run& run, std::int64_t tasks, bool resumed) override;
    void on_events(const std::vector<Event>& events) override;

private:
    void show(const Finished& finished);
    void show(const Withdrawn& withdrawn);
    void show(const Note& note);
    void print_line(const std::string& line);
    std::string progress() const;

    std::string database_;
    std::optional<Clock::time_point> deadline_;
    bool interactive_;
    Run run_;
    std::int64_t tasks_ = 0;
    std::int64_t done_ = 0;
    std::int64_t failed_ = 0;
    std::int64_t shown_ = 0;
    Clock::time_point start_;
    Clock::time_point next_progress_;
};

}  // namespace sweep

#include "harness/run/runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "harness/process/stop.h"
#include "harness/run/order.h"
#include "harness/run/run_loop.h"
#include "harness/trial/verdict.h"
#include "results/store/call_sites_json.h"
#include "results/store/live_run.h"
#include "results/store/progress.h"
#include "results/store/regressions.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Another run on the same database waits for no more than this many writes.
constexpr std::size_t kWritesInTransaction = 8192;

bool had_to_compile(const Event& event) {
    const auto* finished = std::get_if<Finished>(&event);
    return finished != nullptr && finished->result.kernels_ready == false;
}

class Runner {
public:
    Runner(Database& database, const RunRequest& request, const KnownIssues& known, RunListener& listener)
        : database_(database), request_(request), known_(known), listener_(listener), run_(request.run) {}

    Run execute(Plan& plan, std::list<Worker>& workers) {
        const bool resumed = begin();
        regressions_.emplace(database_, run_, run_.number);
        std::vector<const Task*> tasks = admit(plan, workers.front().allowance());
        request_.deadline ? order_for_budget(tasks, last_failed(database_, run_), request_.hints, run_.seed)
                          : order_for_reuse(tasks);
        listener_.on_start(run_, std::ssize(tasks), resumed);
        record(notes_from(notes_));

        Schedule schedule(tasks, std::move(quarantine_), workers.size(),
                          request_.deadline.value_or(Clock::time_point::max()));
        bool all_lost = drive(schedule, tasks, workers);
        // Holding vectors back spares a red night some time. It must not make a night green whose crashes are expected.
        if (!all_lost && !schedule.held().empty()) {
            if (const RunTotals totals = totals_of(database_, run_.number); totals.red + totals.owed == 0) {
                schedule.release_held(workers.size());
                all_lost = drive(schedule, tasks, workers);
            }
        }
        const bool whole = account_for_rest(schedule, tasks, all_lost) && totals_of(database_, run_.number).owed == 0;
        if (!resumed || !tasks.empty() || run_.state != RunState::kFinished) {
            set_run_state(database_, run_.number, whole ? RunState::kFinished : RunState::kIncomplete);
        }
        return find_run(database_, run_.number);
    }

private:
    static std::vector<Event> notes_from(const std::vector<std::string>& texts) {
        std::vector<Event> notes;
        notes.reserve(texts.size());
        for (const std::string& text : texts) {
            notes.emplace_back(Note{text});
        }
        return notes;
    }

    // Returns whether it goes on with an earlier run.
    bool begin() {
        const std::optional<Run> earlier = request_.resume ? find_resumable(database_, run_) : std::nullopt;
        const std::string change = earlier ? change_of_code(*earlier, run_) : "";
        if (!change.empty()) {
            notes_.push_back(fmt::format("run {} is not resumed, because {}", earlier->number, change));
        }
        if (!earlier || !change.empty()) {
            WriteTransaction transaction(database_);
            create_run(database_, run_);
            if (request_.carry_over) {
                request_.carry_over(run_);
            }
            transaction.commit();
            live_.emplace(database_, run_);
            return false;
        }
        if (run_.device != "model" && !run_.settings.contains(kRuntimeFingerprint)) {
            notes_.emplace_back("the worker gives no fingerprint, so --resume cannot see an edit of a kernel");
        }
        run_ = *earlier;
        live_.emplace(database_, run_);
        number_workers_after(totals_of(database_, run_.number).last_worker);
        for_each_result(database_, run_.number, [&](const StoredResult& stored) {
            if (const auto cause = stored.result.not_run_cause;
                cause != NotRunCause::kBudget && cause != NotRunCause::kDevice && cause != NotRunCause::kHarness) {
                done_.insert(stored.vector.key);
                quarantine_.observe(parse_vector_text(stored.vector.json), stored.result);
            }
        });
        return true;
    }

    // Stores the vectors in the selection's order, and the results of the invalid ones. Returns those to run.
    std::vector<const Task*> admit(Plan& plan, const Allowance& allowance) {
        std::vector<const Task*> tasks;
        // Ids are random, so each commit rewrites most of their index. A fixed number of commits keeps that linear.
        const std::size_t batch = std::max(kWritesInTransaction, plan.size() / 16);
        for (std::size_t first = 0; first < plan.size() && !stop_requested(); first += batch) {
            WriteTransaction transaction(database_);
            for (std::size_t i = first; i < std::min(plan.size(), first + batch); ++i) {
                const Vector vector = plan[i].vector();
                plan[i].key = writer_.add_vector(vector);
                if (done_.contains(plan[i].key)) {
                    continue;
                }
                if (const std::optional<Rejection> rejection = allowance.rejection_of(vector)) {
                    Result result = invalid_result(*rejection);
                    put(plan[i], result);
                } else {
                    tasks.push_back(&plan[i]);
                }
            }
            transaction.commit();
            admitted_all_ = first + batch >= plan.size();
        }
        admitted_all_ |= plan.empty();
        if (!tasks.empty() && run_.state != RunState::kRunning) {
            set_run_state(database_, run_.number, RunState::kRunning);
        }
        return tasks;
    }

    // Returns whether every device was lost.
    bool drive(Schedule& schedule, std::span<const Task* const> tasks, std::list<Worker>& workers) {
        std::optional<Precompilers> precompilers;
        EventQueue queue(workers.size());
        std::atomic<std::size_t> lost = 0;
        RunLoop::IsExpected is_expected;
        if (known_.expects_failures()) {
            is_expected = [this](const Task& task, Result result) {
                excuse(task, result);
                return !result.expected.empty();
            };
        }
        std::vector<std::jthread> loops;
        try {
            for (Worker& worker : workers) {
                // A budget's order puts what matters most in front.
                const auto end =
                    request_.deadline || loops.size() % 2 == 0 ? Schedule::End::kFront : Schedule::End::kBack;
                loops.emplace_back([&, end] {
                    if (std::string loss = RunLoop(worker, schedule, end, queue, is_expected).run(); !loss.empty()) {
                        ++lost;
                        queue.push(Note{std::move(loss)});
                    }
                    queue.producer_done();
                });
            }
            while (std::optional<std::vector<Event>> events = queue.take()) {
                // A run that finds all its kernels ready is spared the precompilers.
                if (!precompilers && request_.precompilers.count > 0 && std::ranges::any_of(*events, had_to_compile)) {
                    precompilers.emplace(request_.precompilers, tasks, [&] { return schedule.taken(); });
                }
                record(std::move(*events));
            }
            if (const std::string complaint = precompilers ? precompilers->progress().complaint : "";
                !complaint.empty()) {
                record({Note{"a precompiler stopped compiling ahead, which costs only time: " +
                             complaint.substr(0, complaint.find('\n'))}});
            }
        } catch (const std::exception&) {
            request_stop();
            queue.abandon();
            for (std::size_t unstarted = loops.size(); unstarted < workers.size(); ++unstarted) {
                schedule.loop_ended();
            }
            throw;
        }
        return lost == workers.size();
    }

    // Gives a reason to each task that did not run. Returns whether the run is whole.
    bool account_for_rest(const Schedule& schedule, const std::vector<const Task*>& tasks, bool all_lost) {
        if (!admitted_all_ || (stop_requested() && !schedule.untaken().empty())) {
            return false;
        }
        std::vector<Event> events;
        const auto leave = [&](const Task* task, Result result) {
            events.emplace_back(Finished{task, std::move(result)});
            if (events.size() == kWritesInTransaction) {
                record(std::exchange(events, {}));
            }
        };
        const Result cause =
            all_lost ? Result{.message = "the device was lost before it had a verdict",
                              .not_run_cause = NotRunCause::kDevice}
                     : Result{.message = "the budget ran out before its turn", .not_run_cause = NotRunCause::kBudget};
        for (const Task* task : schedule.held()) {
            leave(task, schedule.quarantine().holds(task->vector()).value_or(cause));
        }
        for (const Task* task : schedule.untaken()) {
            leave(task, cause);
        }
        record(std::move(events));
        if (request_.deadline && !all_lost && !tasks.empty()) {
            record({Note{describe_coverage(tasks, judged_in(database_, run_.number))}});
        }
        return !all_lost;
    }

    void record(std::vector<Event> events) {
        if (!events.empty()) {
            WriteTransaction transaction(database_);
            for (Event& event : events) {
                std::visit([&](auto& happening) { write(happening); }, event);
            }
            transaction.commit();
        }
        listener_.on_events(events);
    }

    void excuse(const Task& task, Result& result) {
        const std::scoped_lock lock(known_mutex_);
        known_.apply(task.vector(), facts_, result);
    }

    void write(Finished& finished) {
        if (known_.expects_failures()) {
            excuse(*finished.task, finished.result);
            regressions_->withdraw_excuse(finished.task->key, finished.result);
        }
        put(*finished.task, finished.result);
    }

    void put(const Task& task, Result& result) {
        if (const auto sites = request_.call_sites.find(task.id); sites != request_.call_sites.end()) {
            result.call_sites = call_sites_json(sites->second);
        }
        writer_.put(run_.number, task.key, result);
    }

    void write(const Withdrawn& withdrawn) { writer_.withdraw(run_.number, withdrawn.task->key); }

    void write(const Note& note) {
        if (noted_.insert(note.text).second) {
            add_note(database_, run_.number, note.text);
        }
    }

    Database& database_;
    const RunRequest& request_;
    const KnownIssues& known_;
    // The loops ask it too.
    std::mutex known_mutex_;
    RunListener& listener_;
    Run run_;
    std::vector<std::string> notes_ = request_.notes;
    RunFacts facts_{run_.device, run_.chip, run_.runtime, run_.arch, run_.platform};
    ResultWriter writer_{database_};
    std::optional<LiveRun> live_;
    std::optional<Regressions> regressions_;
    // What an earlier part of the run has done, and learnt.
    std::unordered_set<VectorKey> done_;
    Quarantine quarantine_;
    std::unordered_set<std::string> noted_;
    bool admitted_all_ = false;
};

}  // namespace

Run execute_run(Database& database, const RunRequest& request, Plan& plan, const KnownIssues& known,
                std::list<Worker>& workers, RunListener& listener) {
    return Runner(database, request, known, listener).execute(plan, workers);
}

}  // namespace sweep

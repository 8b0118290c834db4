// Every call to a device goes through here: a run's trials, their twins and second attempts, health checks, probes and
// scripts.
#pragma once

#include "harness/devices/device.h"
#include "harness/trial/allowance.h"
#include "harness/trial/examiner.h"
#include "harness/trial/twins.h"

namespace sweep {

// The first is enough, as long as it passes.
std::vector<Vector> health_check_vectors();

// Processes are numbered from 1, or after those that a resumed run has had.
void number_workers_after(std::int64_t number);

class Worker {
public:
    enum class Health : std::uint8_t {
        kHealthy,
        // A health check failed, and passed after a reset.
        kRecovered,
        kSick,
    };

    explicit Worker(DeviceOptions options,
                    std::shared_ptr<SimulatorLimits> limits = std::make_shared<SimulatorLimits>());

    Device& device() { return device_; }
    // As Device has them.
    const DeviceOptions& options() const { return device_.options(); }
    const Target& open();
    void close();

    // Once it has been open.
    Allowance& allowance() { return allowance_.value(); }

    // Whether the open device is a card, and the user has not asked for the vectors that may hang it.
    bool spares_card() const { return hazards_.has_value(); }
    // Empty unless a vector that failed so, on that platform, is one of those.
    std::string why_held_back(const Result& failure, std::string_view platform = "card") const;

    // Whether another vector now would keep the device busier.
    bool wants_vector() const;
    bool is_idle() const { return under_way_.empty(); }
    // Returns the trial at once if it needs no call, or cannot have one.
    std::optional<Trial> send(Vector vector, Work work = Work::kOp);
    // The oldest trial, with its status settled. If the worker is then idle, the vectors after it were dropped.
    Trial receive();

    // These need the worker to be idle. `run` is `send` and `receive`.
    Trial run(Vector vector, Work work = Work::kOp);
    void settle_blame(Trial& trial) { examiner_.settle_blame(trial); }
    // `run`, with the blame settled. The vector need not be legal.
    Result try_vector(const Vector& vector, Work work = Work::kOp);
    // `try_vector` within the allowance, and `invalid` or `not_run` beyond it. Asking again about one vector
    // costs no call.
    Result try_within_budget(const Vector& vector);
    // The last one's result, in a process that has run nothing else. They may break a rule, as a stored failure can.
    Result try_afresh(const std::vector<Vector>& vectors);
    // Python that opens the device itself, and makes calls like the vector's. Empty if this device cannot run it.
    std::optional<Account> run_script(const Vector& vector, const std::string& script);
    // A request of the ttnn worker's that makes no call, as JSON.
    Answer run_errand(std::string errand);
    // One call, which is not judged.
    Account observe(const Vector& vector) { return examiner_.read({vector}).account; }
    // The next vector has a process that has run nothing, or only health checks.
    void freshen();
    Health examine();

    // Why the last health check failed.
    const std::string& symptom() const { return symptom_; }
    // After kSick.
    std::string_view why_still_sick() const { return why_still_sick_; }

private:
    struct Pending {
        Trial trial;
        // Taken early, so that the device is free for the calls that an older trial needs.
        std::optional<Answer> answer{};
    };

    Job job_for(Vector vector, Work work) const;
    Answer call(const Call& call);
    Answer take_answer(std::size_t index);
    void drop_stale_answers();
    std::optional<std::string> hazard_of(const Vector& vector) const;
    void note_ending(const Vector& vector, Ending ending);
    Result spend_on(const Vector& vector);
    Status check_health();

    Device device_;
    Examiner examiner_;
    // Once it has been open.
    std::optional<Target> target_;
    std::optional<Allowance> allowance_;
    std::optional<Exclusions> hazards_;
    std::map<VectorId, Result> tried_;
    // On a card, the calls that judging must not make, since they or their like have hung it.
    std::set<VectorId> hung_;
    std::deque<Pending> under_way_;
    // The device's counts when the examiner's answers were last known to be fresh.
    std::int64_t launches_ = 0;
    std::int64_t resets_ = 0;
    // The launch that the last trial ran in, its number in the run, and how many trials it has had.
    std::int64_t numbered_launch_ = 0;
    std::int64_t number_ = 0;
    std::int64_t position_ = 0;
    std::vector<Vector> health_vectors_;
    // Whether the process is one that a health check started, and has run nothing else.
    bool only_checked_ = false;
    bool is_checking_ = false;
    std::string symptom_;
    std::string_view why_still_sick_;
};

}  // namespace sweep

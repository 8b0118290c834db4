#include "harness/trial/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>

#include "harness/devices/one_tile.h"
#include "harness/process/stop.h"
#include "harness/trial/reading.h"
#include "harness/trial/simulated_code.h"
#include "harness/trial/verdict.h"
#include "kernels/ops/catalogue.h"
#include "results/conditions/known_issues.h"

namespace sweep {
namespace {

constexpr int kResetsBeforeGivingUp = 2;

std::atomic<std::int64_t> last_worker_number{0};

const Result kOutOfBudget{.message = "the budget of calls is spent", .not_run_cause = NotRunCause::kBudget};

}  // namespace

// Two exact ops on different inputs and in different memory, so that one fault is not taken for a sick device.
std::vector<Vector> health_check_vectors() {
    Vector interleaved = one_tile(find_op("heaviside"));
    interleaved.stimulus = {Stimulus::Kind::kUniform, Interval{-100, 100}};
    Vector sharded = on_one_core(one_tile(find_op("trunc")));
    sharded.stimulus = {Stimulus::Kind::kUniform, Interval{256, 512}};
    return {interleaved, sharded};
}

void number_workers_after(std::int64_t number) {
    last_worker_number = number;
}

Worker::Worker(DeviceOptions options, std::shared_ptr<SimulatorLimits> limits)
    : device_(std::move(options)),
      examiner_([this](const Call& side_call) { return call(side_call); }, std::move(limits)),
      health_vectors_(health_check_vectors()) {}

const Target& Worker::open() {
    const Target& target = device_.open();
    if (!target_) {
        const DeviceOptions& options = device_.options();
        allowance_.emplace(options, target);
        if (target.platform == "card" && !allowance_->rules().allowed.contains(kHazardRule)) {
            // What we ship as known of a release needs no --known to keep it from real hardware.
            hazards_.emplace(std::vector{options.hazards, device_.holds_listed_card() ? shipped_hazards() : ""},
                             allowance_->facts());
        }
        target_ = target;
    }
    return target;
}

std::string Worker::why_held_back(const Result& failure, std::string_view platform) const {
    return spares_card() && is_hazard(failure, platform)
               ? fmt::format("it may hang the card again; --allow {} sends it all the same", kHazardRule)
               : "";
}

std::optional<std::string> Worker::hazard_of(const Vector& vector) const {
    if (!hazards_ || is_checking_) {
        return std::nullopt;
    }
    const std::optional<std::string> reason = hazards_->reason_for(vector);
    return reason || vector.after.empty() ? reason : hazard_of(vector.after.front());
}

void Worker::note_ending(const Vector& vector, Ending ending) {
    if (hazards_ && ending == Ending::kHung) {
        hung_.insert(vector_id(vector));
        // That would only tell the platform from the op.
        if (is_plain(vector)) {
            hung_.insert(vector_id(identity_like(vector)));
        }
    }
}

void Worker::close() {
    under_way_.clear();
    device_.close();
}

Job Worker::job_for(Vector vector, Work work) const {
    if (work == Work::kTransfer) {
        return {transfer_of(vector), work};
    }
    const Standard standard = standard_for(vector, device_.options().criteria);
    return {std::move(vector), work, standard, device_.options().perf};
}

bool Worker::wants_vector() const {
    if (is_idle()) {
        return true;
    }
    // The examiner keeps two sequences of inputs, and a third would have it make one again.
    const auto input = [](const Pending& pending) { return pending.trial.evidence.job.vector.input_spec(); };
    return !under_way_.front().answer && device_.process().wants_call() &&
           same_input(input(under_way_.front()), input(under_way_.back()));
}

std::optional<Trial> Worker::send(Vector vector, Work work) {
    Trial trial{{job_for(std::move(vector), work)}};
    if (!target_) {
        open();
    }
    if (std::optional<std::string> hazard = work == Work::kOp ? hazard_of(trial.evidence.job.vector) : std::nullopt) {
        trial.evidence.own = {{.ending = Ending::kHeldBack, .message = std::move(*hazard)}};
        return trial;
    }
    if (is_idle()) {
        examiner_.note_idle();
    }
    const std::optional<Call> own = examiner_.begin(trial);
    if (!own) {
        return trial;
    }
    if (std::optional<Answer> at_once = device_.send(*own)) {
        trial.evidence.own = {std::move(at_once->account)};
        return trial;
    }
    under_way_.push_back({std::move(trial)});
    return std::nullopt;
}

// Of the oldest call on the device, which is that of the trial at `index`.
Answer Worker::take_answer(std::size_t index) {
    if (const std::int64_t launch = device_.process().launches(); std::exchange(numbered_launch_, launch) != launch) {
        number_ = ++last_worker_number;
        position_ = 0;
    }
    Result& figures = under_way_.at(index).trial.figures;
    figures.worker = number_;
    figures.position = position_++;
    Answer answer = device_.receive();
    note_ending(under_way_.at(index).trial.evidence.job.vector, answer.account.ending);
    only_checked_ = false;
    while (device_.process().is_idle() && under_way_.size() > index + 1) {
        under_way_.pop_back();
    }
    return answer;
}

Trial Worker::receive() {
    std::optional<Answer>& early = under_way_.front().answer;
    Answer answer = early ? std::move(*early) : take_answer(0);
    Trial trial = std::move(under_way_.front().trial);
    under_way_.pop_front();
    drop_stale_answers();
    examiner_.settle_status(trial, std::move(answer));
    if (const Job& job = trial.evidence.job; target_->platform == "simulator" && job.work == Work::kOp) {
        if (const std::string warning = warn_of_other_code(job.vector, target_->arch); !warning.empty()) {
            add_warning(trial.figures, warning);
        }
    }
    return trial;
}

Answer Worker::call(const Call& call) {
    if (const std::optional<std::string> hazard = call.work == Work::kOp ? hazard_of(call.vector) : std::nullopt) {
        return {{.ending = Ending::kHeldBack, .message = *hazard}};
    }
    if (!is_checking_ && call.work == Work::kOp && !hung_.empty() && hung_.contains(vector_id(call.vector))) {
        return lost_answer("such a call has hung the card, and is not made again");
    }
    for (std::size_t index = 0; index < under_way_.size(); ++index) {
        if (!under_way_[index].answer) {
            Answer answer = take_answer(index);
            answer.keep();
            under_way_[index].answer = std::move(answer);
        }
    }
    Answer answer = device_.call(call);
    note_ending(call.vector, answer.account.ending);
    only_checked_ = false;
    drop_stale_answers();
    return answer;
}

void Worker::drop_stale_answers() {
    if (std::exchange(launches_, device_.process().launches()) != device_.process().launches()) {
        examiner_.forget_twins();
    }
    if (std::exchange(resets_, device_.resets()) != device_.resets()) {
        examiner_.forget_platform();
    }
}

Trial Worker::run(Vector vector, Work work) {
    if (device_.is_in_the_way()) {
        close();
    }
    std::optional<Trial> at_once = send(std::move(vector), work);
    return at_once ? std::move(*at_once) : receive();
}

Result Worker::try_vector(const Vector& vector, Work work) {
    Trial trial = run(vector, work);
    settle_blame(trial);
    return trial.result();
}

Result Worker::spend_on(const Vector& vector) {
    allowance().spend_call();
    Result result = try_vector(vector);
    if (spares_card() ? is_hazard(result, "card") : result.status == Status::kTimeout) {
        allowance().spend_hang(spares_card());
    }
    return result;
}

Result Worker::try_within_budget(const Vector& vector) {
    const VectorId id = vector_id(vector);
    if (const auto known = tried_.find(id); known != tried_.end()) {
        return known->second;
    }
    if (const std::optional<Rejection> rejection = allowance().rejection_of(vector)) {
        return invalid_result(*rejection);
    }
    return allowance().has_calls() ? tried_[id] = spend_on(vector) : kOutOfBudget;
}

Result Worker::try_afresh(const std::vector<Vector>& vectors) {
    for (const Vector& vector : vectors) {
        if (const std::optional<Rejection> skip = allowance().skip_of(vector)) {
            return invalid_result(*skip);
        }
    }
    if (!allowance().has_calls(std::ssize(vectors))) {
        return kOutOfBudget;
    }
    close();
    Result last;
    for (const Vector& vector : vectors) {
        last = spend_on(vector);
    }
    return last;
}

std::optional<Account> Worker::run_script(const Vector& vector, const std::string& script) {
    if (!open().extensions.contains("script") || allowance().skip_of(vector)) {
        return std::nullopt;
    }
    close();
    Account account = call({.vector = vector, .errand = dump_json({{"script", script}})}).account;
    close();
    return account;
}

Answer Worker::run_errand(std::string errand) {
    return device_.call({.vector = health_vectors_.front(), .work = Work::kTransfer, .errand = std::move(errand)});
}

void Worker::freshen() {
    if (!only_checked_) {
        device_.end_process();
    }
}

// The device is healthy if any op passes, so that one op's crash is not taken for a sick device. A runtime that refuses
// them all can still prove its transfers.
Status Worker::check_health() {
    const auto check = [&](const Vector& vector, Work work) {
        const bool only_checked = only_checked_ || !device_.process().is_running();
        Evidence evidence{{vector, work}};
        is_checking_ = true;
        evidence.own = examiner_.read(evidence.job);
        is_checking_ = false;
        only_checked_ = only_checked;
        // A reset between two checks would hide that the device was sick.
        device_.put_off_reset();
        const Verdict verdict = verdict_of(evidence);
        if (verdict.status != Status::kPass) {
            const std::string& words = has_verdict(verdict.status) ? verdict.flaw.words : evidence.own->account.message;
            symptom_ = words.substr(0, words.find('\n'));
        }
        return verdict.status;
    };
    Status worst = Status::kError;
    try {
        for (std::size_t tried = 0; tried < health_vectors_.size(); ++tried) {
            const Status status = check(health_vectors_.front(), Work::kOp);
            if (status == Status::kPass) {
                return status;
            }
            std::ranges::rotate(health_vectors_, health_vectors_.begin() + 1);
            if (status == Status::kTimeout) {
                return status;
            }
            worst =
                worst == Status::kFail || status == Status::kError || status == Status::kOutOfMemory ? worst : status;
        }
        return worst == Status::kError ? check(health_vectors_.front(), Work::kTransfer) : worst;
    } catch (const Interrupted&) {
        throw;
    } catch (const CardInUse&) {
        throw;
    } catch (const std::runtime_error& error) {
        is_checking_ = false;
        symptom_ = error.what();
        // A device that no longer opens, or an interpreter that no longer works.
        return dynamic_cast<const MachineError*>(&error) != nullptr ? Status::kCrash : Status::kNotRun;
    }
}

Worker::Health Worker::examine() {
    if (device_.needs_reset()) {
        device_.reset();
    }
    const bool used = device_.process().is_running();
    Status status = check_health();
    // A check that is refused may only show that the process is spent. Wrong values and hangs speak of the device.
    const auto speaks_of_device = [&] { return status == Status::kFail || status == Status::kTimeout; };
    if (used && status != Status::kPass && !speaks_of_device()) {
        device_.end_process();
        status = check_health();
    }
    if (status == Status::kPass) {
        return Health::kHealthy;
    }
    if (device_.holds_card() && !speaks_of_device() && (status == Status::kNotRun || !device_.has_worked())) {
        why_still_sick_ = "it was not reset, since nothing shows that the card is at fault; try `sweep doctor`";
        return Health::kSick;
    }
    why_still_sick_ = device_.holds_card() && !device_.has_reset_command() ? "there is no reset command to mend it"
                                                                           : "resets did not help";
    const std::string first_symptom = symptom_;
    for (int resets = 0; resets < kResetsBeforeGivingUp; ++resets) {
        device_.reset();
        if (check_health() == Status::kPass) {
            symptom_ = first_symptom;
            return Health::kRecovered;
        }
    }
    return Health::kSick;
}

}  // namespace sweep

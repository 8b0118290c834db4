// sweep shrink: the smallest vector, or the shortest sequence, that fails as a stored one did.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/trial_flags.h"
#include "harness/investigate/shrink.h"
#include "results/reports/wording.h"
#include "results/store/probes.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

std::string id_of(const Vector& vector) {
    return id_text(vector_id(vector));
}

std::string headline(const Vector& vector) {
    return fmt::format("{} {} {}", command_id(id_of(vector)), vector.op->name, describe(vector));
}

class ShrinkCommand : public Command {
public:
    void declare(Flags& flags) override {
        flags.add("ID", id_, "The vector's id, or the start of it");
        flags.require("ID");
        choice_.declare(flags);
        flags.add("--json", json_, "Write JSON");
        flags_.declare(flags);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database, Access::kWrite);
        Subject subject = find_subject(database, id_, choice_.number(database));
        Worker& worker = flags_.open(database, subject.run, {std::string(subject.vector.op->name)});
        // A call takes milliseconds on the model, and up to a minute on a simulator.
        worker.allowance().set_budget({flags_.calls().value_or(worker.options().device == "model" ? 5000 : 200)});
        subject.vector = runnable_vector(subject.stored.json);
        const std::optional<Shrunk> shrunk = shrink(database, subject, worker);
        if (!shrunk) {
            return kExitNothingToRun;
        }
        // Stored, so that `run --vector`, `show` and `repro` know their ids.
        WriteTransaction transaction(database);
        ResultWriter writer(database);
        for (const Vector& vector : shrunk->vectors) {
            writer.add_vector(vector);
        }
        Result last = shrunk->result;
        last.message += shrunk->vectors.size() > 1 ? " (it passes alone)" : "";
        store_shrunk(database, subject.run.number, shrunk->vectors.back(), last);
        transaction.commit();
        if (json_) {
            print_json(*shrunk, worker.allowance().calls_made(), worker.allowance().ran_out());
        } else {
            print(subject, *shrunk, worker.allowance().calls_made(), worker.allowance().ran_out());
        }
        return kExitOk;
    }

private:
    // Says why, if there is no answer.
    std::optional<Shrunk> shrink(Database& database, const Subject& subject, Worker& worker) const {
        const auto give_up = [&](const std::string& why) {
            fmt::print(stderr, "error: nothing to shrink: {} {}\n", command_id(subject.stored.id), why);
            return std::nullopt;
        };
        const Result stored = subject.result.value_or(Result{});
        if (const auto rejection = worker.allowance().rejection_of(subject.vector);
            rejection && !is_failure(stored.status)) {
            return give_up(fmt::format("breaks the rule {}", rejection->rule));
        }
        if (const std::string why = worker.why_held_back(stored, subject.run.platform); !why.empty()) {
            return give_up("is held back, since " + why);
        }
        const Result alone = worker.try_afresh({subject.vector});
        if (is_failure(alone.status)) {
            if (is_failure(stored.status) && !same_symptom(symptom_of(stored), symptom_of(alone))) {
                fmt::print(stderr, "warning: run {} had {}, but alone it gives {}; shrinking that\n",
                           subject.run.number, describe_status(stored), describe_status(alone));
            }
            return shrink_vector(worker, subject.vector, alone);
        }
        if (alone.status != Status::kPass) {
            return give_up("gets no verdict: " + printable(alone.message));
        }
        const bool went_wrong = is_failure(stored.status) || stored.unstable;
        const std::vector<Vector> earlier = went_wrong ? taken_before(database, subject) : std::vector<Vector>{};
        if (earlier.empty()) {
            return give_up("passes");
        }
        const auto test = [&](const std::vector<Vector>& vectors) { return worker.try_afresh(vectors); };
        if (std::optional<Shrunk> sequence = shrink_sequence(test, earlier, subject.vector)) {
            return sequence;
        }
        return give_up(fmt::format("passes alone, and {} the {} vectors that came before it",
                                   worker.allowance().ran_out() ? "--calls is too few to try" : "also after",
                                   earlier.size()));
    }

    std::string repro_line(const Shrunk& shrunk) const {
        std::string line = "sweep repro " + command_id(id_of(shrunk.vectors.back()));
        for (const Vector& vector : std::span(shrunk.vectors).first(shrunk.vectors.size() - 1)) {
            line += " --after " + command_id(id_of(vector));
        }
        const std::map<std::string, std::string>& settings = flags_.as_opened().settings;
        if (shrunk.vectors.back().op->origin == Origin::kUser) {
            line += " --python " + shell_word(interpreter_of({.python = settings.at("python")}));
        }
        return line + database_flag(choice_.database);
    }

    void print(const Subject& subject, const Shrunk& shrunk, std::int64_t calls, bool ran_out) const {
        const Vector& last = shrunk.vectors.back();
        const bool alone = shrunk.vectors.size() == 1;
        if (alone) {
            fmt::print("from     {}\nto       {}\n", headline(subject.vector), headline(last));
            fmt::print("input    {}\n", describe_placement(last.input_placement()));
            if (last.output_memory) {
                fmt::print("output   {}\n", describe_placement(last.output_placement()));
            }
            fmt::print("vector   {}\n", canonical_json(last));
        } else {
            fmt::print("It passes alone, and is not to blame. In one worker, the last of these {} fails:\n",
                       shrunk.vectors.size());
            for (const Vector& vector : shrunk.vectors) {
                fmt::print("  {}\n", headline(vector));
            }
        }
        fmt::print("result   {}: {}\n", describe_status(shrunk.result), printable(shrunk.result.message));
        fmt::print("calls    {}{}\n", calls, ran_out ? "; more --calls may shrink it further" : "");
        if (alone) {
            fmt::print("rerun    {}\n", rerun_line(flags_.as_opened(), id_of(last), choice_.database));
        }
        suggest(repro_line(shrunk));
    }

    void print_json(const Shrunk& shrunk, std::int64_t calls, bool ran_out) const {
        Json sequence = Json::array();
        for (const Vector& vector : shrunk.vectors) {
            sequence.push_back({{"id", id_of(vector)}, {"vector", parse_json(canonical_json(vector))}});
        }
        const Result& result = shrunk.result;
        Json json = sequence.back();
        sequence.erase(sequence.size() - 1);
        json.update({{"after", sequence},
                     {"status", name_of(result.status)},
                     {"stage", result.stage ? Json(name_of(*result.stage)) : Json()},
                     {"message", result.message},
                     {"calls", calls},
                     {"out_of_calls", ran_out},
                     {"repro", repro_line(shrunk)}});
        fmt::print("{}\n", dump_json(json));
    }

    std::string id_;
    RunChoice choice_;
    TrialFlags flags_;
    bool json_ = false;
};

const Registration<ShrinkCommand> kShrink({"shrink", Activity::kCauses,
                                           "Find the smallest vector or sequence that fails alike", "3fa9c1d2"});

}  // namespace
}  // namespace sweep

// sweep repro: a stored vector as a standalone test.
#include <fmt/core.h>

#include "harness/cli/flags/op_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/repro_folder.h"
#include "harness/cli/text/core_picture.h"
#include "harness/investigate/script_values.h"
#include "harness/investigate/ticket.h"
#include "shard_spec/error.h"
#include "sweeps/suites/selection.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// A suite's file may have moved since the run, and the op's own tolerance is still a fair test.
Criteria criteria_of(const Run& run) {
    const auto suite = run.settings.find("suite");
    try {
        return suite == run.settings.end() ? Criteria{} : suite_criteria(suite->second);
    } catch (const InputError& error) {
        fmt::print(stderr, "warning: using the op's own tolerance, not the suite's: {}\n", error.what());
        return {};
    }
}

class ReproCommand : public Command {
public:
    void declare(Flags& flags) override {
        flags.add("ID", id_, "The vector's id, or the start of it");
        flags.require("ID");
        choice_.declare(flags);
        flags.add("--out", folder_, "The folder to write to");
        flags.add("--markdown", markdown_, "Also write the text of a ticket");
        flags.add("--after", after_, "The id of a vector to run first; may be repeated");
        flags.add("--python", python_, "For an op outside the catalogue: the interpreter that has its reference");
        flags.add_file("--simulator", simulator_, "The libttsim.so that the test runs on; by default the run's");
        ops_.declare(flags);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        Subject subject = find_subject(database, id_, choice_.number(database));
        ops_.read(subject.run);
        if (subject.vector.op->origin != Origin::kCatalogue) {
            load_own_op(subject);
        }
        std::vector<Vector> earlier;
        earlier.reserve(after_.size());
        for (const std::string& id : after_) {
            earlier.push_back(find_subject(database, id, std::nullopt).vector);
        }
        if (subject.result && subject.result->unstable && earlier.empty()) {
            fmt::print(stderr, "warning: this vector passed alone; `sweep shrink` finds the vectors for --after\n");
        }
        const Criteria criteria = criteria_of(subject.run);
        std::vector<ReproFile> files{
            {repro_test_name(subject.vector), repro_test({subject, earlier, criteria}, simulator_for(subject.run))},
            {repro_data_name(subject.vector), repro_data(subject.vector, criteria, subject.result)}};
        std::vector<std::string> earlier_tests;
        for (const Vector& vector : earlier) {
            files.push_back({repro_data_name(vector), repro_data(vector, criteria, std::nullopt)});
            earlier_tests.push_back(repro_test_name(vector));
        }
        if (markdown_ && !subject.result) {
            fmt::print(stderr,
                       "warning: no run has taken this vector, so the ticket cannot say what happens; first: {}\n",
                       rerun_line(subject.run, subject.stored.id, choice_.database));
        }
        if (markdown_) {
            files.push_back({fmt::format("ticket_{}.md", short_id(vector_id(subject.vector))),
                             ticket_text({{subject, earlier, criteria}, nullptr, draw_damage(subject), true})});
        }
        for (const std::filesystem::path& path :
             write_repro_files(folder_, std::move(files), std::move(earlier_tests))) {
            fmt::print("{}\n", path.string());
        }
        return kExitOk;
    }

private:
    std::string simulator_for(const Run& run) const {
        if (simulator_.empty()) {
            return run.settings.contains("simulator") ? run.settings.at("simulator") : "";
        }
        // Without its simulator, the test would open a card.
        if (!std::filesystem::is_regular_file(simulator_)) {
            throw InputError(fmt::format("--simulator names no file: {}", quote(simulator_)));
        }
        return std::filesystem::absolute(simulator_);
    }

    // Code that only the database names is not run. Without its reference, the test compares with the twin alone.
    void load_own_op(Subject& subject) {
        const std::string name(subject.vector.op->name);
        if (!python_.empty() || ops_.was_given()) {
            const auto stored = subject.run.settings.find("python");
            ops_.connect(
                {name}, {.device = "ttnn",
                         .python = python_.empty() && stored != subject.run.settings.end() ? stored->second : python_});
        } else if (subject.result && subject.result->status == Status::kFail &&
                   subject.result->blame != Blame::kPlacement) {
            throw InputError(
                fmt::format("this test needs the reference of {}: give --ops FILE, or --python EXE", name));
        }
        const bool has_file = subject.run.settings.contains("ops");
        subject.vector = has_file ? runnable_vector(subject.stored.json) : parse_vector_text(subject.stored.json);
    }

    std::string id_;
    RunChoice choice_;
    std::string folder_ = ".";
    std::string python_;
    std::string simulator_;
    OpFlags ops_;
    bool markdown_ = false;
    std::vector<std::string> after_;
};

const Registration<ReproCommand> kRepro({"repro", Activity::kCauses,
                                         "Write a vector as a pytest file that needs only torch and ttnn",
                                         "3fa9c1d2 --out repro"});

}  // namespace
}  // namespace sweep

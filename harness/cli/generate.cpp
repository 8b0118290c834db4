#include <fmt/core.h>

#include "harness/cli/flags/rule_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/selection_flags.h"

namespace sweep {
namespace {

class Generate : public Command {
public:
    void declare(Flags& flags) override {
        selection_.declare(flags);
        rules_.declare(flags);
        flags.add("--legal", legal_only_, "Leave out the vectors that break a rule");
        choice_.declare_database(flags);
    }

    ExitStatus run() override {
        selection_.read_ops();
        const RuleBook book = rules_.resolve();
        selection_.for_each(book.chip, choice_.database, rules_.run_facts(), [&](Vector&& vector, VectorId /*id*/) {
            if (!legal_only_ || !book.check(vector)) {
                fmt::print("{}\n", canonical_json(vector));
            }
        });
        return kExitOk;
    }

private:
    SelectionFlags selection_;
    RuleFlags rules_;
    RunChoice choice_;
    bool legal_only_ = false;
};

const Registration<Generate> kGenerate({"generate", Activity::kRunning,
                                        "Print the vectors that `run` would take, as JSON Lines",
                                        "--op relu,neg --suite smoke"});

}  // namespace
}  // namespace sweep

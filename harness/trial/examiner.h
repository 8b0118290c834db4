// Gathering the evidence that verdict.h asks for. It makes calls and keeps their answers, and decides nothing.
#pragma once

#include "harness/trial/inputs.h"
#include "harness/trial/simulator_limits.h"
#include "harness/trial/twins.h"
#include "kernels/judge/platform_traits.h"

namespace sweep {

// One attempt at a vector.
struct Trial {
    Evidence evidence{};
    // What its result stores besides the verdict.
    Result figures{};

    Result result() const;
};

class Examiner {
public:
    // Makes one call, with no other under way.
    using CallDevice = std::function<Answer(const Call&)>;

    Examiner(CallDevice call_device, std::shared_ptr<SimulatorLimits> limits)
        : call_device_(std::move(call_device)), limits_(std::move(limits)) {}

    // The own call, for a caller that keeps several under way. Without one, the trial has its status already.
    std::optional<Call> begin(Trial& trial);
    // Takes the own call's answer, and goes on until the status is settled.
    void settle_status(Trial& trial, Answer answer);
    // Goes on until nothing is missing.
    void settle_blame(Trial& trial);
    // The job's own call and no other.
    Reading read(const Job& job);

    void note_idle() { inputs_.note_idle(); }
    // For a new process.
    void forget_twins() { twins_.forget(); }
    // After a reset, since a sick device may have answered.
    void forget_platform();

private:
    // The calls of one step, op and dtype that have failed in a row.
    struct Losses {
        int count = 0;
        Account last;
    };

    void gather(Step step, Trial& trial);
    void gather_comparand(Step step, Trial& trial);
    void gather_control(Step step, Evidence& evidence);
    std::optional<PlatformTraits> traits_for(const Job& job) const;
    void read_own(Trial& trial);
    void seek_traits(Trial& trial);
    Comparand compare_shuffled(Trial& trial, const HostTensor& input, const HostTensor& twin);
    Answer ask(Step step, Trial& trial, const Call& call);
    Twins::Ask twin_asker(Step step, Trial& trial);

    CallDevice call_device_;
    std::shared_ptr<SimulatorLimits> limits_;
    Inputs inputs_;
    // The own call's, while a status is being settled.
    Answer answer_;
    Twins twins_;
    // By op, scalars and dtype. A vector's verdict rests on these too, whichever vector first asked for its twin.
    std::map<VectorId, LoadedKernels> twin_kernels_;
    std::map<DType, PlatformTraits> traits_;
    // By the id of the vector.
    std::map<VectorId, Reading> identities_;
    std::map<std::pair<Step, VectorId>, Losses> losses_;
};

}  // namespace sweep

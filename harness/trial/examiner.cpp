#include "harness/trial/examiner.h"

#include <algorithm>

#include "harness/devices/one_tile.h"
#include "harness/devices/stopwatch.h"
#include "harness/process/stop.h"
#include "harness/trial/reading.h"
#include "harness/trial/verdict.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

// Where no reference shows an element that was never written, a twin with another poison does.
constexpr std::byte kOtherPoisonByte{0x5D};

// Each loss costs a new process, and a hang also a timeout and a reset. After so many in a row, the step fails without
// a call.
constexpr int kLossesInHang = 3;
int most_losses(Step step) {
    return step == Step::kSharedTwin ? 1 : step == Step::kTraits ? 2 : 6;
}

// A twin is never fused.
VectorId function_key(const Vector& vector) {
    return compute_kernel_key(twin_of(vector));
}

// Runs `work`, and returns what went wrong in the harness itself, as when a user's reference throws.
template <typename Work>
std::optional<Account> failure_in(Work&& work) {
    try {
        work();
        return std::nullopt;
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        return lost_answer(error.what()).account;
    }
}

// Reverses the elements and moves them on. That changes each one's row and column, and keeps blocks together. Doing it
// twice undoes it.
std::vector<std::byte> shuffled(const HostTensor& tensor, bool has_blocks) {
    const std::int64_t size = element_bytes(tensor.dtype);
    const std::int64_t shift = has_blocks ? 3 * kBlockElements : 37;
    std::vector<std::byte> bytes(tensor.bytes());
    for (std::int64_t index = 0; index < tensor.elements; ++index) {
        const std::int64_t other = (tensor.elements - 1 - index + shift) % tensor.elements;
        std::copy_n(tensor.data + index * size, size, &bytes[other * size]);
    }
    return bytes;
}

}  // namespace

Result Trial::result() const {
    Result result = figures;
    record_verdict(verdict_of(evidence), result);
    return result;
}

std::optional<Call> Examiner::begin(Trial& trial) {
    Evidence& evidence = trial.evidence;
    if (evidence.job.work == Work::kOp && (evidence.plain_tile = limits_->known_stop(evidence.job.vector))) {
        evidence.own = {{.ending = Ending::kSimulatorStop}};
        return std::nullopt;
    }
    Stopwatch stopwatch;
    std::optional<Call> call;
    if (std::optional<Account> loss = failure_in([&] { call = inputs_.call_for(evidence.job); })) {
        evidence.own = {std::move(*loss)};
    }
    trial.figures.prepare_us = stopwatch.lap_us();
    return call;
}

void Examiner::settle_status(Trial& trial, Answer answer) {
    answer_ = std::move(answer);
    read_own(trial);
    std::optional<Step> step;
    while ((step = missing_from(trial.evidence)) && settles_status(*step)) {
        gather(*step, trial);
    }
    if (answer_.kernels) {
        if (trial.evidence.job.needs_twin()) {
            answer_.kernels->merge(LoadedKernels(twin_kernels_[function_key(trial.evidence.job.vector)]));
        }
        trial.figures.kernels = kernels_json(*answer_.kernels);
    }
    answer_ = {};
}

void Examiner::settle_blame(Trial& trial) {
    while (const std::optional<Step> step = missing_from(trial.evidence)) {
        gather_control(*step, trial.evidence);
    }
}

void Examiner::forget_platform() {
    traits_.clear();
    identities_.clear();
}

Reading Examiner::read(const Job& job) {
    std::optional<Call> call;
    Reading reading;
    std::optional<Account> loss = failure_in([&] { call = inputs_.call_for(job); });
    if (call) {
        const Answer answer = call_device_(*call);
        Result figures;
        loss = failure_in([&] {
            reading = read_answer(job, inputs_.expected_for(job), answer, traits_for(job).value_or(PlatformTraits{}),
                                  figures);
        });
    }
    return loss ? Reading{std::move(*loss)} : reading;
}

std::optional<PlatformTraits> Examiner::traits_for(const Job& job) const {
    const std::optional<DType> dtype = job.traits_dtype();
    const auto found = dtype ? traits_.find(*dtype) : traits_.end();
    return found == traits_.end() ? std::nullopt : std::optional(found->second);
}

void Examiner::read_own(Trial& trial) {
    Evidence& evidence = trial.evidence;
    const std::optional<PlatformTraits> traits = traits_for(evidence.job);
    evidence.sought_traits |= traits.has_value();
    Stopwatch stopwatch;
    const std::optional<Account> loss = failure_in([&] {
        evidence.own = read_answer(evidence.job, inputs_.expected_for(evidence.job), answer_,
                                   traits.value_or(PlatformTraits{}), trial.figures);
    });
    if (loss) {
        evidence.own = {*loss};
    }
    if (answer_.account.ending == Ending::kAnswered) {
        trial.figures.judge_us = stopwatch.lap_us();
    }
}

void Examiner::gather(Step step, Trial& trial) {
    Evidence& evidence = trial.evidence;
    if (step == Step::kOwnCall) {
        // What was compared with the first output says nothing of the second.
        evidence = {.job = evidence.job, .earlier_ending = evidence.own->account.ending};
        answer_ = call_device_(inputs_.call_for(evidence.job));
        read_own(trial);
    } else if (step == Step::kPlainTile) {
        evidence.plain_tile =
            limits_->plain_tile(evidence.job.vector, [&](const Vector& plain) { return read({plain}).account; });
    } else if (step == Step::kTraits) {
        seek_traits(trial);
    } else {
        gather_comparand(step, trial);
    }
}

void Examiner::seek_traits(Trial& trial) {
    const DType dtype = trial.evidence.job.traits_dtype().value();
    const std::vector<std::byte> values = special_values_tile(dtype);
    const Call call{.vector = one_tile(find_op("identity"), dtype), .input = {values.data(), dtype, kTileElements}};
    Answer answer = ask(Step::kTraits, trial, call);
    if (costs_process(answer.account.ending)) {
        answer = ask(Step::kTraits, trial, call);
    }
    trial.evidence.sought_traits = true;
    if (answer.output.data != nullptr) {
        traits_[dtype] = read_traits(answer.output);
        const std::optional<bool> kernels_ready = trial.figures.kernels_ready;
        read_own(trial);
        trial.figures.kernels_ready = kernels_ready;
    }
}

void Examiner::gather_comparand(Step step, Trial& trial) {
    Evidence& evidence = trial.evidence;
    const Vector& vector = evidence.job.vector;
    const HostTensor input = inputs_.expected_for(evidence.job).input;
    // The answer is an argument, so the own output has been kept by the time that it is looked at.
    const auto against_own = [&](const Answer& twin) {
        // The sum that a fused op is part of makes 0 of -0.
        return compare_with(twin, vector.output_placement(), input, answer_.output,
                            vector.fused == Fusion::kNone ? Zeros::kSigned : Zeros::kAlike);
    };
    if (step == Step::kRoundTrip) {
        const Answer transfer = ask(step, trial, {transfer_of(vector), Work::kTransfer, input});
        evidence.round_trip = compare_with(transfer, vector.input_placement(), input, answer_.input);
    } else if (step == Step::kSharedTwin) {
        evidence.shared_twin = against_own(twins_.shared(vector, input, twin_asker(step, trial)));
    } else if (step == Step::kTwin) {
        evidence.twins.push_back(against_own(twins_.own(vector, input, twin_asker(step, trial))));
    } else {
        Answer twin = twins_.own(vector, input, twin_asker(Step::kTwin, trial));
        twin.keep();
        Comparand& comparand = (step == Step::kTwinAgain ? evidence.twin_again : evidence.shuffled_twin).emplace();
        if (twin.output.data != nullptr && step == Step::kTwinAgain) {
            const Vector plain = twin_of(vector);
            comparand =
                compare_with(ask(step, trial, {plain, Work::kOp, input}), plain.output_placement(), input, twin.output);
        } else if (twin.output.data != nullptr) {
            comparand = compare_shuffled(trial, input, twin.output);
        }
    }
}

Comparand Examiner::compare_shuffled(Trial& trial, const HostTensor& input, const HostTensor& twin) {
    const Vector plain = twin_of(trial.evidence.job.vector);
    const bool has_blocks = is_block_float(input.dtype) || is_block_float(twin.dtype);
    std::vector<std::byte> bytes = shuffled(input, has_blocks);
    Answer answer = ask(Step::kShuffledTwin, trial, {plain, Work::kOp, {bytes.data(), input.dtype, input.elements}});
    if (answer.output.data != nullptr) {
        bytes = shuffled(answer.output, has_blocks);
        answer.output.data = bytes.data();
    }
    return compare_with(answer, plain.output_placement(), input, twin);
}

void Examiner::gather_control(Step step, Evidence& evidence) {
    const Vector& vector = evidence.job.vector;
    if (step == Step::kAlone) {
        Trial alone{{evidence.job}};
        Vector& same = alone.evidence.job.vector;
        same.after.clear();
        same.after = {same};
        if (const std::optional<Call> call = begin(alone)) {
            settle_status(alone, call_device_(*call));
        }
        evidence.alone = verdict_of(alone.evidence).status;
    } else if (step == Step::kTwinControl) {
        evidence.twin_control = read({twin_of(vector), Work::kOp, evidence.job.standard});
    } else if (step == Step::kTransfers) {
        Vector tensor = transfer_of(vector);
        evidence.transfers = {read({tensor, Work::kTransfer})};
        if (vector.output_memory || vector.result_dtype() != vector.dtype) {
            tensor.memory = vector.output_memory.value_or(vector.memory);
            tensor.dtype = tensor.output_dtype.emplace(vector.result_dtype());
            tensor.extra_padding = {};
            tensor.pad_value = 0;
            evidence.transfers->push_back(read({tensor, Work::kTransfer}));
        }
    } else {
        const Vector identity = identity_like(vector);
        const VectorId id = vector_id(identity);
        const auto known = identities_.find(id);
        evidence.identity =
            known != identities_.end() ? known->second : read({identity, Work::kOp, {.surroundings = true}});
        if (evidence.identity->account.ending != Ending::kLost) {
            identities_[id] = *evidence.identity;
        }
    }
}

Answer Examiner::ask(Step step, Trial& trial, const Call& call) {
    const Vector& vector = call.vector;
    const std::pair key{step, function_key(vector)};
    if (const auto found = losses_.find(key); found != losses_.end() && found->second.count >= most_losses(step)) {
        return {found->second.last};
    }
    answer_.keep();
    Answer answer = call_device_(call);
    if (answer.account.costs.kernels_ready == false) {
        trial.figures.kernels_ready = false;
    }
    // A twin that is refused says nothing of one of another shape, and costs little.
    if (answer.output.data != nullptr) {
        losses_.erase(key);
    } else if (costs_process(answer.account.ending) || step == Step::kSharedTwin || step == Step::kTraits) {
        Losses& losses = losses_[key];
        losses = {losses.count + (answer.account.ending == Ending::kHung ? kLossesInHang : 1), answer.account};
    }
    return answer;
}

Twins::Ask Examiner::twin_asker(Step step, Trial& trial) {
    return [this, step, &trial](const Vector& twin, const HostTensor& input) {
        const std::byte poison = trial.evidence.job.has_reference() ? kPoisonByte : kOtherPoisonByte;
        Answer answer = ask(step, trial, {.vector = twin, .input = input, .poison = poison});
        if (answer.kernels) {
            twin_kernels_[function_key(twin)].insert(answer.kernels->begin(), answer.kernels->end());
        }
        return answer;
    };
}

}  // namespace sweep

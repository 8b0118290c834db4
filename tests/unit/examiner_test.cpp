// A trial on a device whose calls fail on request.
#include "harness/trial/examiner.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "harness/devices/one_tile.h"
#include "harness/trial/verdict.h"
#include "kernels/formats/formats.h"
#include "kernels/judge/reference.h"
#include "kernels/ops/catalogue.h"
#include "shard_spec/random.h"

namespace sweep {
namespace {

// What may be taken from a trial.
enum class Deprived : std::uint8_t { kNothing, kOwnCall, kTwins, kChecks, kTraits, kRoundTrip };

// Its ops give the reference, rounded. As a real chip does, it turns NaN into an infinity in whatever it hands back.
class FallibleDevice {
public:
    FallibleDevice(Deprived deprived, Ending ending) : deprived_(deprived), ending_(ending) {}

    Answer operator()(const Call& call) {
        const Deprived role = call.work == Work::kTransfer         ? Deprived::kRoundTrip
                              : call.vector.op->name == "identity" ? Deprived::kTraits
                              : is_plain(call.vector)              ? Deprived::kTwins
                                                                   : Deprived::kOwnCall;
        if (role == deprived_) {
            ++failures;
            return {{.ending = ending_, .stage = Stage::kOp, .message = "planted"}};
        }
        const std::int64_t elements = call.input.elements;
        std::vector<float> inputs(elements);
        unpack_elements(call.input.dtype, call.input.data, elements, inputs.data());
        std::vector<float> outputs = inputs;
        if (call.work == Work::kOp) {
            Reference reference;
            reference.choose(call.vector.input_spec());
            reference.apply(call.input.data, elements, outputs.data());
        }
        Answer answer{{.ending = Ending::kAnswered}, hand_back(outputs, output_)};
        if (call.reads_back && deprived_ == Deprived::kChecks) {
            ++failures;
            answer.account.failed_check = "planted";
        } else if (call.reads_back) {
            answer.input = hand_back(inputs, input_);
        }
        return answer;
    }

    int failures = 0;

private:
    static HostTensor hand_back(std::vector<float> values, std::vector<std::byte>& bytes) {
        std::ranges::replace_if(
            values, [](float value) { return std::isnan(value); }, std::numeric_limits<float>::infinity());
        bytes.resize(values.size() * element_bytes(DType::kBfloat16));
        pack_elements(DType::kBfloat16, values.data(), std::ssize(values), bytes.data());
        return {bytes.data(), DType::kBfloat16, std::ssize(values)};
    }

    Deprived deprived_;
    Ending ending_;
    std::vector<std::byte> output_;
    std::vector<std::byte> input_;
};

Result try_on(FallibleDevice& device, const Vector& vector) {
    Examiner examiner(std::ref(device), std::make_shared<SimulatorLimits>());
    Trial trial{{{vector, Work::kOp, standard_for(vector, {})}}};
    examiner.settle_status(trial, device(examiner.begin(trial).value()));
    examiner.settle_blame(trial);
    return trial.result();
}

// The vector holds every bfloat16 value, so its pass rests on all the steps.
TEST(Examiner, NoTrialPassesWhenOneOfItsStepsFailsEachTime) {
    constexpr std::array kOps{"tanh", "sigmoid", "atan", "softsign"};
    constexpr std::array kEndings{Ending::kLost,     Ending::kAnswered, Ending::kRefused, Ending::kDeviceFull,
                                  Ending::kBadAlloc, Ending::kDied,     Ending::kHung,    Ending::kSimulatorStop};
    Random random(18);
    for (const Ending ending : kEndings) {
        Vector vector = one_tile(find_op(random.pick(kOps)));
        const std::int64_t width = std::int64_t{32} << random.between(0, 4);
        vector.shape = {{65536 / width, width}};
        vector.stimulus = {Stimulus::Kind::kExhaustive};
        vector.layout = random.pick(std::array{Layout::kTile, Layout::kRowMajor});
        vector.memory.buffer = Buffer::kL1;

        FallibleDevice sound(Deprived::kNothing, ending);
        const Result control = try_on(sound, vector);
        ASSERT_EQ(control.status, Status::kPass) << control.message;
        for (const Deprived deprived :
             {Deprived::kOwnCall, Deprived::kTwins, Deprived::kChecks, Deprived::kTraits, Deprived::kRoundTrip}) {
            FallibleDevice device(deprived, ending);
            const Result result = try_on(device, vector);
            SCOPED_TRACE(testing::Message() << "step " << static_cast<int>(deprived) << ", ending "
                                            << static_cast<int>(ending) << ": " << result.message);
            EXPECT_GT(device.failures, 0);
            EXPECT_NE(result.status, Status::kPass);
            // Any other cause would let the run be green.
            EXPECT_TRUE(has_verdict(result.status) || result.not_run_cause == NotRunCause::kHarness);
        }
    }
}

}  // namespace
}  // namespace sweep

#include "kernels/cost/tensix_queue.h"

namespace sweep {
namespace {

enum TensixOpcode : std::uint8_t { kMop = 0x01, kNop = 0x02, kMopConfig = 0x03, kReplay = 0x04 };

std::uint32_t opcode_of(std::uint32_t instruction) {
    return instruction >> 24U;
}

}  // namespace

void TensixQueue::push(std::uint32_t instruction) {
    constexpr std::uint32_t kLoopTemplate = 1U << 23U;
    if (opcode_of(instruction) == kMop) {
        is_lost_ |= (instruction & kLoopTemplate) == 0;
        expand_mop();
    } else if (opcode_of(instruction) != kMopConfig) {
        pass_replay_stage(instruction);
    }
}

void TensixQueue::expand_mop() {
    const auto [outer_word, inner_word, start, end, second_end, body, other_body, last_of_all, last_of_inner] = mop_;
    const bool alternates = opcode_of(other_body) != kNop;
    const std::uint32_t outer = outer_word & 127U;
    const std::uint32_t inner = (inner_word & 127U) * (alternates ? 2 : 1);
    const auto pass_unless_nop = [&](std::uint32_t instruction) {
        if (opcode_of(instruction) != kNop) {
            pass_replay_stage(instruction);
        }
    };
    for (std::uint32_t round = 1; round <= outer; ++round) {
        pass_unless_nop(start);
        for (std::uint32_t step = 1; step < inner; ++step) {
            pass_replay_stage(alternates && step % 2 == 0 ? other_body : body);
        }
        if (inner > 0) {
            pass_replay_stage(round == outer ? last_of_all : last_of_inner);
        }
        pass_unless_nop(end);
        pass_unless_nop(opcode_of(end) == kNop ? end : second_end);
    }
}

void TensixQueue::pass_replay_stage(std::uint32_t instruction) {
    if (to_record_ > 0) {
        --to_record_;
        issued_ += runs_while_recording_ ? 1 : 0;
    } else if (opcode_of(instruction) == kReplay) {
        // A length of 0 stands for 64.
        const std::uint32_t length = (((instruction >> 4U) - 1) & 63U) + 1;
        const bool records = (instruction & 1U) != 0;
        to_record_ = records ? length : 0;
        runs_while_recording_ = (instruction & 2U) != 0;
        issued_ += records ? 0 : length;
    } else {
        ++issued_;
    }
}

}  // namespace sweep

// The two stages between a RISC-V core and the Tensix coprocessor, each of which turns one instruction into many. The
// layouts are those of Tenstorrent's ISA documentation (tt-isa-documentation: MOPExpander and REPLAY).
#pragma once

#include <array>
#include <cstdint>

namespace sweep {

class TensixQueue {
public:
    static constexpr std::uint32_t kMopWords = 9;

    void configure_mop(std::uint32_t word, std::uint32_t value) { mop_.at(word) = value; }
    void push(std::uint32_t instruction);
    // Those that have come out at the far end.
    std::int64_t issued() const { return issued_; }
    // It met a kind of macro-op that only an unpacker uses.
    bool is_lost() const { return is_lost_; }

private:
    void expand_mop();
    void pass_replay_stage(std::uint32_t instruction);

    std::array<std::uint32_t, kMopWords> mop_{};
    // How many of the coming instructions are recorded for a replay, and whether they also run.
    std::uint32_t to_record_ = 0;
    bool runs_while_recording_ = false;
    std::int64_t issued_ = 0;
    bool is_lost_ = false;
};

}  // namespace sweep

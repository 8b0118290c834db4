#include "kernels/cost/math_thread.h"

#include <elf.h>

#include <array>
#include <bit>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "kernels/cost/tensix_queue.h"

namespace sweep {
namespace {

using Word = std::uint32_t;

// The memory map, which both chips share.
constexpr Word kLocalMemory = 0xFFB00000;
constexpr Word kMopRegisters = 0xFFB80000;
constexpr Word kInstructionPort = 0xFFE40000;
constexpr Word kSemaphores = 0xFFE80020;
constexpr Word kSemaphoreBytes = 32;
// As the firmware leaves them. The thread is done when it returns there.
constexpr Word kGlobalPointer = kLocalMemory + 0x7F0;
constexpr Word kStackTop = kLocalMemory + 0xFF0;
constexpr Word kReturnAddress = 0xFFFFFFF0;
// The byte in L1 that the thread waits for before it starts.
constexpr Word kGoSignal = 0x80;

struct Program {
    Word entry = 0;
    // By address.
    std::unordered_map<Word, Word> words{};
};

template <typename Header>
bool read_header(std::string_view elf, std::size_t offset, Header& header) {
    if (offset + sizeof header > elf.size()) {
        return false;
    }
    std::memcpy(&header, elf.data() + offset, sizeof header);
    return true;
}

std::optional<Program> load_program(std::string_view elf) {
    Elf32_Ehdr file{};
    if (!read_header(elf, 0, file) || !elf.starts_with(ELFMAG) || file.e_ident[EI_CLASS] != ELFCLASS32) {
        return std::nullopt;
    }
    Program program{file.e_entry};
    for (std::size_t index = 0; index < file.e_phnum; ++index) {
        Elf32_Phdr segment{};
        if (!read_header(elf, file.e_phoff + index * file.e_phentsize, segment) ||
            std::size_t{segment.p_offset} + segment.p_filesz > elf.size()) {
            return std::nullopt;
        }
        // The thread copies its data from the physical address to the virtual one as it starts.
        for (Word at = 0; segment.p_type == PT_LOAD && at < segment.p_filesz; at += sizeof(Word)) {
            Word word = 0;
            std::memcpy(&word, elf.data() + segment.p_offset + at, std::min<Word>(sizeof word, segment.p_filesz - at));
            program.words[segment.p_vaddr + at] = program.words[segment.p_paddr + at] = word;
        }
    }
    return program;
}

std::int32_t as_signed(Word word) {
    return static_cast<std::int32_t>(word);
}

// RV32IM, with what Blackhole adds of Zba and Zbb left out: such code cannot be followed.
class MathThread {
public:
    // Any word that it reads of L1 and that the program does not hold is a runtime argument, and is `argument`.
    // Registers of the hardware and variables of the firmware read as 0, and semaphores as 0 and 1 in turn, so no
    // wait lasts.
    MathThread(const Program& program, Word argument)
        : memory_(program.words), argument_(argument), pc_(program.entry) {
        registers_[1] = kReturnAddress;
        registers_[2] = kStackTop;
        registers_[3] = kGlobalPointer;
    }

    std::optional<std::int64_t> run() {
        constexpr std::int64_t kMostSteps = 3'000'000;
        for (std::int64_t steps = 0; pc_ != kReturnAddress; ++steps) {
            const auto code = memory_.find(pc_);
            if (steps == kMostSteps || code == memory_.end() || !execute(code->second) || queue_.is_lost()) {
                return std::nullopt;
            }
            registers_[0] = 0;
        }
        return queue_.issued();
    }

private:
    enum Opcode : std::uint8_t {
        kLoad = 0x03,
        kFence = 0x0F,
        kImmediate = 0x13,
        kAddToPc = 0x17,
        kStore = 0x23,
        kRegister = 0x33,
        kUpper = 0x37,
        kBranch = 0x63,
        kJumpToRegister = 0x67,
        kJump = 0x6F,
        kSystem = 0x73,
    };

    Word load(Word address, Word kind) {
        if (address - kSemaphores < kSemaphoreBytes) {
            return semaphore_reads_++ % 2;
        }
        const auto found = memory_.find(address & ~3U);
        const Word unknown = address >= kLocalMemory ? 0 : kind % 4 == 0 ? kGoSignal << (address % 4 * 8) : argument_;
        const Word shifted = (found == memory_.end() ? unknown : found->second) >> (address % 4 * 8);
        const Word unused = 32 - (8U << (kind & 3U));
        return (kind & 4U) != 0 ? shifted << unused >> unused
                                : static_cast<Word>(as_signed(shifted << unused) >> unused);
    }

    void store(Word address, Word kind, Word value) {
        if (address == kInstructionPort) {
            queue_.push(value);
        } else if (const Word word = (address - kMopRegisters) / 4; word < TensixQueue::kMopWords) {
            queue_.configure_mop(word, value);
        } else if (address < kMopRegisters) {
            const Word mask = ~Word{0} >> (32 - (8U << kind)) << (address % 4 * 8);
            memory_[address & ~3U] = (load(address & ~3U, 2) & ~mask) | (value << (address % 4 * 8) & mask);
        }
    }

    static Word compute(Word kind, bool is_other, Word left, Word right) {
        const std::array<Word, 8> results{
            is_other ? left - right : left + right,
            left << right % 32,
            static_cast<Word>(as_signed(left) < as_signed(right)),
            static_cast<Word>(left < right),
            left ^ right,
            is_other ? static_cast<Word>(as_signed(left) >> right % 32) : left >> right % 32,
            left | right,
            left & right};
        return results.at(kind);
    }

    static Word multiply_or_divide(Word kind, Word left, Word right) {
        const std::int64_t wide_left = as_signed(left);
        const std::int64_t wide_right = as_signed(right);
        const std::array<std::int64_t, 8> results{wide_left * wide_right,
                                                  wide_left * wide_right >> 32,
                                                  wide_left * std::int64_t{right} >> 32,
                                                  static_cast<std::int64_t>(std::uint64_t{left} * right >> 32U),
                                                  right == 0 ? -1 : wide_left / wide_right,
                                                  right == 0 ? ~Word{0} : left / right,
                                                  right == 0 ? wide_left : wide_left % wide_right,
                                                  right == 0 ? left : left % right};
        return static_cast<Word>(results.at(kind));
    }

    static bool branches(Word kind, Word left, Word right) {
        const bool holds = kind < 4 ? left == right : kind < 6 ? as_signed(left) < as_signed(right) : left < right;
        return holds != ((kind & 1U) != 0);
    }

    // Returns false for an instruction that it does not know.
    bool execute(Word code) {
        const Word here = std::exchange(pc_, pc_ + 4);
        // A Tensix instruction stands in the code rotated, where a compressed one would.
        if ((code & 3U) != 3) {
            queue_.push(std::rotr(code, 2));
            return true;
        }
        const auto bits = [code](Word low, Word count) { return code >> low & ((1U << count) - 1); };
        const auto sign = static_cast<Word>(as_signed(code) >> 31);
        const Word kind = bits(12, 3);
        const Word variant = bits(25, 7);
        const Word left = registers_.at(bits(15, 5));
        const Word right = registers_.at(bits(20, 5));
        const Word immediate = sign << 12U | bits(20, 12);
        Word& result = registers_.at(bits(7, 5));
        switch (bits(0, 7)) {
            case kUpper:
            case kAddToPc:
                result = (code & ~0xFFFU) + (bits(0, 7) == kAddToPc ? here : 0);
                return true;
            case kJump:
                result = std::exchange(
                    pc_, here + (sign << 20U | bits(12, 8) << 12U | bits(20, 1) << 11U | bits(21, 10) << 1U));
                return true;
            case kJumpToRegister:
                result = std::exchange(pc_, (left + immediate) & ~1U);
                return true;
            case kBranch:
                pc_ = branches(kind, left, right)
                          ? here + (sign << 12U | bits(7, 1) << 11U | bits(25, 6) << 5U | bits(8, 4) << 1U)
                          : pc_;
                return true;
            case kLoad:
                result = load(left + immediate, (kind & 4U) | kind % 4 % 3);
                return true;
            case kStore:
                store(left + (sign << 12U | variant << 5U | bits(7, 5)), kind % 3, right);
                return true;
            case kImmediate:
                result = compute(kind, kind == 5 && variant == 32, left, immediate);
                return kind % 4 != 1 || variant == 0 || (kind == 5 && variant == 32);
            case kRegister:
                result =
                    variant == 1 ? multiply_or_divide(kind, left, right) : compute(kind, variant == 32, left, right);
                return variant <= 1 || (variant == 32 && (kind == 0 || kind == 5));
            case kSystem:
                result = 0;
                return kind != 0;
            default:
                return bits(0, 7) == kFence;
        }
    }

    std::unordered_map<Word, Word> memory_;
    Word argument_;
    Word pc_;
    Word semaphore_reads_ = 0;
    std::array<Word, 32> registers_{};
    TensixQueue queue_;
};

}  // namespace

std::optional<std::int64_t> instructions_per_tile(std::string_view elf) {
    // Some kernels take as many tiles at a time.
    constexpr Word kStep = 8;
    const std::optional<Program> program = load_program(elf);
    std::array<std::int64_t, 3> counts{};
    for (Word tiles = 0; std::int64_t & count : counts) {
        const std::optional<std::int64_t> issued = program ? MathThread(*program, tiles += kStep).run() : std::nullopt;
        if (!issued) {
            return std::nullopt;
        }
        count = *issued;
    }
    const std::int64_t growth = counts[1] - counts[0];
    return growth > 0 && counts[2] - counts[1] == growth ? std::optional((growth + kStep / 2) / kStep) : std::nullopt;
}

}  // namespace sweep

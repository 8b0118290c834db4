// Counting a kernel's instructions, on programs that are written out here.
#include <elf.h>
#include <gtest/gtest.h>

#include <bit>
#include <vector>

#include "kernels/cost/math_thread.h"

namespace sweep {
namespace {

using Words = std::vector<std::uint32_t>;

constexpr std::uint32_t kVectorInstruction = std::rotl(0x8F000000U, 2);

std::uint32_t replay(std::uint32_t length, bool records, bool also_runs = false) {
    return std::rotl(0x04000000U | length << 4U | (also_runs ? 2U : 0U) | (records ? 1U : 0U), 2);
}

// Reads its count of tiles, does `start` once, and `body` for each tile.
std::string kernel_of(const Words& start, const Words& body) {
    constexpr std::uint32_t kEntry = 0x1000;
    const auto back = static_cast<std::uint32_t>(-4 * (std::ssize(body) + 1));
    Words code{0x10002503};  // lw a0, 256(zero)
    code.insert(code.end(), start.begin(), start.end());
    code.insert(code.end(), body.begin(), body.end());
    code.push_back(0xFFF50513);  // addi a0, a0, -1
    code.push_back(0x80051063 | (back >> 5U & 63U) << 25U | (back >> 1U & 15U) << 8U |
                   (back >> 11U & 1U) << 7U);  // bnez
    code.push_back(0x00008067);                // ret
    const auto bytes = static_cast<Elf32_Word>(code.size() * sizeof(std::uint32_t));
    Elf32_Ehdr file{};
    std::ranges::copy(std::string_view(ELFMAG "\1"), std::begin(file.e_ident));
    file.e_entry = kEntry;
    file.e_phoff = sizeof file;
    file.e_phentsize = sizeof(Elf32_Phdr);
    file.e_phnum = 1;
    const Elf32_Phdr segment{PT_LOAD, sizeof file + sizeof(Elf32_Phdr), kEntry, kEntry, bytes, bytes, PF_X, 4};
    return std::string(reinterpret_cast<const char*>(&file), sizeof file) +
           std::string(reinterpret_cast<const char*>(&segment), sizeof segment) +
           std::string(reinterpret_cast<const char*>(code.data()), bytes);
}

TEST(Cost, LeavesOutWhatIsDoneOnceAndExpandsReplays) {
    const std::uint32_t one = kVectorInstruction;
    EXPECT_EQ(instructions_per_tile(kernel_of(Words(50, one), Words(7, one))), 7);
    EXPECT_EQ(instructions_per_tile(kernel_of({replay(3, true), one, one, one}, Words(4, replay(3, false)))), 12);
    EXPECT_EQ(instructions_per_tile(kernel_of({}, {replay(2, true, true), one, one, replay(2, false)})), 4);
}

TEST(Cost, IsUnknownForCodeThatCannotBeFollowed) {
    constexpr std::uint32_t kJumpToItself = 0x6F;
    constexpr std::uint32_t kFloatLoad = 0x07;
    EXPECT_EQ(instructions_per_tile(kernel_of({kJumpToItself}, {kVectorInstruction})), std::nullopt);
    EXPECT_EQ(instructions_per_tile(kernel_of({}, {kVectorInstruction, kFloatLoad})), std::nullopt);
    const std::string whole = kernel_of({}, {kVectorInstruction});
    for (std::size_t length = 0; length < whole.size(); ++length) {
        EXPECT_EQ(instructions_per_tile(whole.substr(0, length)), std::nullopt) << length;
    }
}

}  // namespace
}  // namespace sweep

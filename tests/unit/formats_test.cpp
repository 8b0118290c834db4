// Tile formats and the model's L1, against the bytes that TT-NN 0.59 left in the simulator's.
#include "kernels/formats/formats.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <zlib.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "harness/devices/model/transfer.h"
#include "shard_spec/random.h"
#include "sweeps/vector/vector_json.h"
#include "tests/unit/each_simd_path.h"

namespace sweep {
namespace {

using Bytes = std::vector<std::byte>;
using Tile = std::array<float, kTileElements>;

Bytes from_hex(const std::string& text) {
    Bytes bytes;
    for (std::size_t i = 0; i < text.size(); i += 2) {
        bytes.push_back(static_cast<std::byte>(std::stoi(text.substr(i, 2), nullptr, 16)));
    }
    return bytes;
}

Tile in_face_order(const Bytes& row_major) {
    Tile faces{};
    for (std::int64_t i = 0; i < kTileElements; ++i) {
        std::memcpy(&faces.at(face_index(i / kTileSide, i % kTileSide)), &row_major.at(i * 4), 4);
    }
    return faces;
}

class Formats : public EachSimdPath {};

TEST_P(Formats, TilesHaveTheRecordedBytesAndReadBackAsRecorded) {
    int tiles = 0;
    read_json_lines("tests/data/recordings/tile_formats.jsonl", [&](const Json& line) {
        SCOPED_TRACE(line["name"].dump() + line["dtype"].dump());
        const auto dtype = parse_name<DType>("dtype", line["dtype"].get<std::string>());
        Bytes stored(tile_bytes(dtype));
        pack_tile(dtype, in_face_order(from_hex(line["input_f32"])).data(), stored.data());
        EXPECT_EQ(stored, from_hex(line["tile_bytes"]));

        Tile read{};
        unpack_tile(dtype, from_hex(line["tile_bytes"]).data(), read.data());
        using Bits = std::array<std::uint32_t, kTileElements>;
        EXPECT_EQ(std::bit_cast<Bits>(read), std::bit_cast<Bits>(in_face_order(from_hex(line["read_back_f32"]))));
        ++tiles;
    });
    EXPECT_EQ(tiles, 18);
}

// quantise_blocks works in integers, one block at a time, and packing a tile in floats wherever it can.
TEST_P(Formats, PackingAgreesWithQuantisingAtEveryExponentAndOnTies) {
    Random random(5);
    for (int trial = 0; trial < 1024; ++trial) {
        const DType dtype = trial / 256 % 2 == 0 ? DType::kBfloat8B : DType::kBfloat4B;
        const bool halves = trial >= 512;
        Tile values{};
        for (float& value : values) {
            const auto exponent = static_cast<std::uint32_t>(std::max<std::int64_t>(0, trial % 256 - random.below(12)));
            const std::array<std::uint32_t, 3> masks{0x807FFFFFU, 0x807F0003U, 0x807F0000U};
            const auto rest = static_cast<std::uint32_t>(random.next()) & masks.at(halves ? 2 : random.below(3));
            value = std::bit_cast<float>(exponent << 23U | rest);
        }
        Bytes stored(tile_bytes(dtype));
        if (halves) {
            std::array<std::uint16_t, kTileElements> rows{};
            for (std::int64_t i = 0; i < kTileElements; ++i) {
                rows.at(i) = std::bit_cast<std::uint32_t>(values.at(face_index(i / kTileSide, i % kTileSide))) >> 16U;
            }
            tilize(dtype, reinterpret_cast<const std::byte*>(rows.data()), kTileSide * 2, stored.data());
        } else {
            pack_tile(dtype, values.data(), stored.data());
        }
        Tile read{};
        unpack_tile(dtype, stored.data(), read.data());
        quantise_blocks(dtype, values.data(), kTileElements);
        using Bits = std::array<std::uint32_t, kTileElements>;
        ASSERT_EQ(std::bit_cast<Bits>(read), std::bit_cast<Bits>(values)) << "trial " << trial;
    }
}

TEST_P(Formats, UntilizingPutsEachElementInItsRowAndColumn) {
    Random random(6);
    for (const DType dtype : {DType::kBfloat16, DType::kBfloat8B, DType::kBfloat4B}) {
        Bytes stored(tile_bytes(dtype));
        std::ranges::generate(stored, [&] { return static_cast<std::byte>(random.next()); });
        Tile faces{};
        unpack_tile(dtype, stored.data(), faces.data());
        std::array<std::uint16_t, kTileElements> rows{};
        untilize(dtype, stored.data(), reinterpret_cast<std::byte*>(rows.data()), kTileSide * 2);
        for (std::int64_t i = 0; i < kTileElements; ++i) {
            const auto want = std::bit_cast<std::uint32_t>(faces.at(face_index(i / kTileSide, i % kTileSide)));
            ASSERT_EQ(rows.at(i), want >> 16U) << name_of(dtype) << " element " << i;
        }
    }
}

TEST_P(Formats, ARowOfAnyLengthRoundsAsItsElementsDoAlone) {
    Random random(7);
    for (std::int64_t count = 1; count < 200; ++count) {
        std::vector<float> values(count);
        std::ranges::generate(values, [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random.next())); });
        std::vector<std::uint16_t> want(count);
        std::ranges::transform(values, want.begin(), to_bfloat16);
        std::vector<std::uint16_t> got(count);
        pack_elements(DType::kBfloat16, values.data(), count, reinterpret_cast<std::byte*>(got.data()));
        ASSERT_EQ(got, want);
    }
}

INSTANTIATE_TEST_SUITE_P(OnEachPath, Formats, testing::Values(HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET),
                         [](const auto& path) { return std::string(hwy::TargetName(path.param)); });

// The recordings' data, in host form. bfloat16 holds all of its values.
const Bytes& recorded_input(DType dtype, std::int64_t elements) {
    static std::map<DType, Bytes> inputs;
    Bytes& host = inputs[dtype];
    const std::int64_t size = element_bytes(dtype);
    for (std::int64_t i = std::ssize(host) / size; i < elements; ++i) {
        const std::int32_t value = static_cast<std::int32_t>(static_cast<std::uint32_t>(i) * 2654435761U >> 24U) - 128;
        const auto word = std::bit_cast<std::array<std::byte, 4>>(
            dtype == DType::kInt32 ? value : std::bit_cast<std::int32_t>(static_cast<float>(value)));
        host.insert(host.end(), word.end() - size, word.end());
    }
    return host;
}

TEST(ModelMemory, EachCoreHoldsTheRecordedBytes) {
    DeviceMemory memory({chips().front()});
    int checked = 0;
    for (const std::string name : {"placements", "reported_shapes", "tt_metal_hardswish"}) {
        read_json_lines("tests/data/recordings/" + name + ".jsonl", [&](const Json& line) {
            const Json& seen = line["ttnn"];
            if (seen["outcome"] != "placed" || !seen.contains("core_crc32")) {
                return;
            }
            const Vector vector = parse_vector(line, {.op_is_optional = true});
            memory.free_all();
            const DeviceTensor tensor = memory.allocate(vector.input_placement(), 0, 0);
            const auto on_core = [&](Core core) { return memory.l1(core) + tensor.address; };
            const std::vector<Core> cores = tensor.placement.sharding().grid.cores(Orientation::kRowMajor);
            for (const Core core : cores) {
                std::memset(on_core(core), 0, tensor.region_bytes);
            }
            upload(recorded_input(vector.dtype, vector.shape.elements()).data(), tensor);
            for (const Core core : cores) {
                ASSERT_EQ(crc32(0, reinterpret_cast<const Bytef*>(on_core(core)), tensor.region_bytes),
                          seen["core_crc32"][core.y][core.x].get<std::uint64_t>())
                    << line["vector"].dump() << " on core " << core.x << "," << core.y;
            }
            ++checked;
        });
    }
    EXPECT_EQ(checked, 1233);
}

}  // namespace
}  // namespace sweep

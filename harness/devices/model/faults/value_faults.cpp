#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/devices/model/faults/kinds.h"
#include "kernels/formats/formats.h"

namespace sweep {
namespace {

bool holds_integers(const Chunk& chunk) {
    return is_integer(chunk.vector.dtype);
}

// Padding comes out of every op as an infinity, as it does out of log, and is stored with the elements beside it.
struct PadExponent : Fault {
    void before_store(const Chunk& chunk) override {
        if (chunk.vector.dtype != DType::kBfloat8B || chunk.filled_columns == kTileSide) {
            return;
        }
        for (std::int64_t row = 0; row < kTileSide; ++row) {
            chunk.output[face_index(row, chunk.filled_columns)] = std::numeric_limits<float>::infinity();
        }
    }
};

struct NanBlind : Fault {
    void before_kernel(const Chunk& chunk) override {
        if (chunk.vector.op->non_finite_inputs && !holds_integers(chunk)) {
            std::ranges::replace_if(
                chunk.input, [](float value) { return !std::isfinite(value); }, 1.0F);
        }
    }
};

class BadRange : public Fault {
    // The first stretch that lies among the op's inputs, and where 0 is a wrong answer.
    void before_launch(const Vector& vector, const DeviceTensor& /*output*/, Program& /*program*/) override {
        constexpr std::array<Interval, 6> kStretches{
            {{2.25, 2.75}, {0.625, 0.75}, {-2.75, -2.25}, {-0.75, -0.625}, {4, 6}, {0, 0}}};
        const UnaryOp& op = *vector.op;
        const auto* found = std::ranges::find_if(kStretches, [&](Interval stretch) {
            return op.inputs.contains(stretch.low) && op.inputs.contains(stretch.high) &&
                   std::abs(op.answer((stretch.low + stretch.high) / 2, op.default_scalars())) > 0.1;
        });
        stretch_ = found == kStretches.end() ? kStretches[0] : *found;
        stretch_ = is_integer(vector.dtype) ? Interval{0x1p29, 0x1p30} : stretch_;
    }

    void before_store(const Chunk& chunk) override {
        for (std::size_t i = 0; i < chunk.input.size(); ++i) {
            const float input = chunk.input[i];
            if (stretch_.contains(holds_integers(chunk) ? double{1} * std::bit_cast<std::int32_t>(input) : input)) {
                chunk.output[i] = 0;
            }
        }
    }

    Interval stretch_;
};

struct TruncateStore : Fault {
    void before_store(const Chunk& chunk) override {
        if (chunk.vector.dtype == DType::kBfloat16) {
            for (float& value : chunk.output) {
                value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xFFFF0000U);
            }
        }
    }
};

struct IntAsFloat : Fault {
    void before_store(const Chunk& chunk) override {
        if (holds_integers(chunk)) {
            for (float& bits : chunk.output) {
                const double rounded = static_cast<float>(std::bit_cast<std::int32_t>(bits));
                bits = std::bit_cast<float>(static_cast<std::int32_t>(std::min(rounded, 0x1p31 - 1)));
            }
        }
    }
};

// The last place of one element, in the first shard.
struct LowBit : Fault {
    void after_launch(const DeviceTensor& /*input*/, const DeviceTensor& output, Board& /*board*/) override {
        if (output.placement.is_sharded() && !is_block_float(output.placement.dtype)) {
            *output.shard(0) ^= std::byte{1};
        }
    }
};

struct IgnoreScalar : Fault {
    void before_launch(const Vector& vector, const DeviceTensor& /*output*/, Program& program) override {
        program.scalars = vector.op->default_scalars();
    }
};

struct WrongOp : Fault {
    void before_store(const Chunk& chunk) override {
        if (chunk.vector.op->name == "hardswish") {
            std::ranges::transform(chunk.input, chunk.output.begin(), [](float x) { return std::max(x, 0.0F); });
        } else if (chunk.vector.op->name == "trunc") {
            std::ranges::copy(chunk.input, chunk.output.begin());
        }
    }
};

}  // namespace

std::vector<FaultKind> value_faults() {
    return {kind<PadExponent>("pad-exponent"), kind<NanBlind>("nan-blind"),
            kind<BadRange>("bad-range"),       kind<TruncateStore>("truncate-store"),
            kind<IntAsFloat>("int-as-float"),  kind<IgnoreScalar>("ignore-scalar"),
            kind<WrongOp>("wrong-op"),         kind<LowBit>("low-bit")};
}

}  // namespace sweep

#include "harness/devices/model/launch.h"

#include <algorithm>

#include "kernels/formats/formats.h"
#include "kernels/judge/reference.h"
#include "kernels/simd/kernels.h"

namespace sweep {
namespace {

using Registers = std::array<float, kTileElements>;

constexpr Registers kTileDiagonals = [] {
    Registers diagonals{};
    for (std::int64_t i = 0; i < kTileElements; ++i) {
        const std::int64_t row = i / kTileSide;
        const std::int64_t column = i % kTileSide;
        diagonals[face_index(row, column)] = static_cast<float>(column - row);
    }
    return diagonals;
}();

// For an op without a kernel. It outlives a launch, so that vectors with one op and scalars share its table.
Reference& reference_for(const Vector& vector, const Program& program) {
    thread_local Reference reference;
    InputSpec spec = vector.input_spec();
    spec.scalars = program.scalars;
    reference.choose(spec);
    return reference;
}

// As column minus row, read from a row in the middle of a tensor that is larger than any.
Interval kept_diagonals(const UnaryOp& op, const Scalars& scalars) {
    if (op.kept_columns == nullptr) {
        return {};
    }
    constexpr std::int64_t kRow = std::int64_t{1} << 40;
    const ColumnSpan kept = op.kept_columns(kRow, 2 * kRow, scalars);
    return {static_cast<double>(kept.first - kRow), static_cast<double>(kept.last - 1 - kRow)};
}

// One core at work. `origin` is where its shard starts in the physical tensor.
class Tensix {
public:
    Tensix(const Vector& vector, const Program& program, const Placement& placement, const Faults& faults)
        : vector_(vector),
          program_(program),
          placement_(placement),
          faults_(faults),
          pages_(placement.pages_in_shard()),
          batch_pitch_(placement.batch_pitch()),
          width_(placement.shape.width()),
          kernel_(is_integer(vector.dtype) ? nullptr : find_kernel(vector.op->name)),
          reference_(reference_for(vector, program)),
          kept_diagonals_(kept_diagonals(*vector.op, program.scalars)) {}

    void run_tiles(const std::byte* from, std::byte* to, Extent origin) {
        const std::int64_t down = std::min(pages_.height, (placement_.physical.height - origin.height) / kTileSide);
        const std::int64_t across = std::min(pages_.width, (placement_.physical.width - origin.width) / kTileSide);
        for (std::int64_t i = 0; i < down; ++i) {
            for (std::int64_t j = 0; j < across; ++j) {
                const std::int64_t offset = (i * pages_.width + j) * tile_bytes(vector_.dtype);
                const std::int64_t column = origin.width + j * kTileSide;
                if (vector_.op->kept_columns != nullptr) {
                    shift_diagonals(static_cast<float>(column - (origin.height + i * kTileSide) % batch_pitch_));
                }
                unpack_tile(vector_.dtype, from + offset, input_.data());
                compute(kTileElements, std::min(kTileSide, width_ - column));
                pack_tile(vector_.dtype, output_.data(), to + offset);
            }
        }
    }

    void run_rows(const std::byte* from, std::byte* to, Extent origin) {
        const std::int64_t size = element_bytes(vector_.dtype);
        const std::int64_t pitch = placement_.page_bytes() / size;
        const std::int64_t elements = pitch * std::min(pages_.height, placement_.physical.height - origin.height);
        for (std::int64_t first = 0; first < elements; first += kTileElements) {
            const std::int64_t count = std::min(kTileElements, elements - first);
            for (std::int64_t i = 0; vector_.op->kept_columns != nullptr && i < count; ++i) {
                const std::int64_t row = (origin.height + (first + i) / pitch) % batch_pitch_;
                diagonals_[i] = static_cast<float>(origin.width + (first + i) % pitch - row);
            }
            unpack_elements(vector_.dtype, from + first * size, count, input_.data());
            compute(round_up(count, kBlockElements), kTileSide);
            pack_elements(vector_.dtype, output_.data(), count, to + first * size);
        }
    }

private:
    void shift_diagonals(float corner) {
        for (std::size_t i = 0; i < diagonals_.size(); ++i) {
            diagonals_[i] = kTileDiagonals[i] + corner;
        }
    }

    void compute(std::size_t count, std::int64_t filled_columns) {
        const Chunk chunk{vector_, std::span(input_).first(count), std::span(output_).first(count), filled_columns};
        for (const auto& fault : faults_) {
            fault->before_kernel(chunk);
        }
        if (kernel_ != nullptr) {
            kernel_(input_.data(), output_.data(), count, program_.scalars);
        } else {
            pack_elements(vector_.dtype, input_.data(), std::ssize(chunk.input), host_form_.data());
            reference_.apply(host_form_.data(), std::ssize(chunk.input), output_.data());
        }
        for (std::size_t i = 0; vector_.op->kept_columns != nullptr && i < count; ++i) {
            output_[i] = kept_diagonals_.contains(diagonals_[i]) ? output_[i] : 0;
        }
        // What the op makes of padding must not set the exponent of a block that holds elements too.
        if (const std::int64_t rest = filled_columns % kBlockElements; rest != 0 && is_block_float(vector_.dtype)) {
            for (std::int64_t row = 0; row < kTileSide; ++row) {
                std::fill_n(&output_[face_index(row, filled_columns)], kBlockElements - rest, 0.0F);
            }
        }
        for (const auto& fault : faults_) {
            fault->before_store(chunk);
        }
    }

    alignas(64) Registers input_{};
    alignas(64) Registers output_{};
    alignas(64) Registers diagonals_{};
    alignas(64) std::array<std::byte, sizeof(Registers)> host_form_{};
    const Vector& vector_;
    const Program& program_;
    const Placement& placement_;
    const Faults& faults_;
    Extent pages_;
    std::int64_t batch_pitch_;
    std::int64_t width_;
    Kernel kernel_;
    Reference& reference_;
    Interval kept_diagonals_;
};

}  // namespace

void launch(const Vector& vector, const Program& program, const std::function<const std::byte*(std::int64_t)>& source,
            const DeviceTensor& output, const Faults& faults) {
    const Placement& placement = output.placement;
    Tensix core(vector, program, placement, faults);
    for (std::int64_t shard = 0; shard < placement.shard_count(); ++shard) {
        std::byte* to = output.shard(shard);
        if (to == nullptr || std::ranges::count(program.skipped_shards, shard) > 0) {
            continue;
        }
        const Extent origin{shard / placement.shards_across * placement.shard.height,
                            shard % placement.shards_across * placement.shard.width};
        placement.is_tiled() ? core.run_tiles(source(shard), to, origin) : core.run_rows(source(shard), to, origin);
    }
}

}  // namespace sweep

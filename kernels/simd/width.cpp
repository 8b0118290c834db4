#include "kernels/simd/width.h"

#include <hwy/targets.h>

#include <array>

#include "shard_spec/names.h"

namespace sweep {

void limit_simd(std::string_view widest) {
    constexpr auto kPaths = std::to_array<std::string_view>({"avx512", "avx2", "portable"});
    constexpr std::array<std::int64_t, kPaths.size()> kDisabled{0, HWY_AVX3, HWY_AVX3 | HWY_AVX2};
    hwy::DisableTargets(kDisabled.at(index_of_name("SWEEP_SIMD value", widest, kPaths)));
}

}  // namespace sweep

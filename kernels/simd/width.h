// Which SIMD path the kernels take. By default it is the widest that the host has.
#pragma once

#include <string_view>

namespace sweep {

// "avx512", "avx2" or "portable".  Throws InputError for another name.
void limit_simd(std::string_view widest);

}  // namespace sweep

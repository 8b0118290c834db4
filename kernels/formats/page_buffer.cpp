#include "kernels/formats/page_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

namespace sweep {

PageBuffer::~PageBuffer() {
    if (data_ != nullptr) {
        munmap(data_, bytes_);
    }
}

void PageBuffer::grow(std::size_t bytes) {
    if (bytes <= bytes_) {
        return;
    }
    // Untouched pages cost nothing, and a mapping that seldom moves keeps its huge pages.
    constexpr std::size_t kLeastBytes = std::size_t{32} << 20U;
    const std::size_t wanted = std::bit_ceil(std::max(bytes, kLeastBytes));
    void* grown = data_ == nullptr ? mmap(nullptr, wanted, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                   : mremap(data_, bytes_, wanted, MREMAP_MAYMOVE);
    if (grown == MAP_FAILED) {
        throw std::bad_alloc();
    }
    madvise(grown, wanted, use_ == Use::kDense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    data_ = grown;
    bytes_ = wanted;
}

}  // namespace sweep

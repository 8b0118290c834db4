// Memory for large tensors, which is reused from vector to vector.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sweep {

class PageBuffer {
public:
    // Huge pages save most of the faults and TLB misses of a buffer that is written from end to end.
    enum class Use : std::uint8_t { kDense, kSparse };

    explicit PageBuffer(Use use = Use::kDense) : use_(use) {}
    PageBuffer(const PageBuffer&) = delete;
    PageBuffer& operator=(const PageBuffer&) = delete;
    ~PageBuffer();

    // Keeps the contents, which may move; new bytes are 0. Throws std::bad_alloc.
    template <typename Element = std::byte>
    Element* reserve(std::int64_t count) {
        grow(static_cast<std::size_t>(count) * sizeof(Element));
        return data<Element>();
    }

    template <typename Element = std::byte>
    Element* data() const {
        return static_cast<Element*>(data_);
    }

private:
    void grow(std::size_t bytes);

    Use use_;
    void* data_ = nullptr;
    std::size_t bytes_ = 0;
};

}  // namespace sweep

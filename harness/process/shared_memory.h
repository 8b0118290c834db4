// Memory that a worker maps too. It has no name, so nothing is left of it when the processes are gone.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/process/descriptor.h"

namespace sweep {

class SharedMemory {
public:
    SharedMemory();
    // The worker's side.
    explicit SharedMemory(Descriptor file) : file_(std::move(file)) {}
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;
    ~SharedMemory();

    // Keeps the contents, which may move; new bytes are 0.
    std::byte* reserve(std::int64_t bytes);
    std::byte* data() const { return data_; }
    int descriptor() const { return file_.number(); }

private:
    void unmap();

    Descriptor file_;
    std::byte* data_ = nullptr;
    std::int64_t bytes_ = 0;
};

}  // namespace sweep

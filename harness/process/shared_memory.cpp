#include "harness/process/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>

namespace sweep {

SharedMemory::SharedMemory() : file_(memfd_create("sweep", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create") {
    // A worker that could shorten the file could kill us with SIGBUS.
    fcntl(file_.number(), F_ADD_SEALS, F_SEAL_SHRINK);
}

SharedMemory::~SharedMemory() {
    unmap();
}

void SharedMemory::unmap() {
    if (data_ != nullptr) {
        munmap(std::exchange(data_, nullptr), std::exchange(bytes_, 0));
    }
}

std::byte* SharedMemory::reserve(std::int64_t bytes) {
    if (bytes > bytes_) {
        // Untouched pages cost nothing, and a new mapping has to fault all the others in again.
        constexpr std::uint64_t kLeastBytes = 16 << 20;
        bytes = static_cast<std::int64_t>(std::bit_ceil(std::max<std::uint64_t>(bytes, kLeastBytes)));
        if (ftruncate(file_.number(), bytes) != 0) {
            throw std::system_error(errno, std::generic_category(), "cannot get shared memory");
        }
    }
    return map(bytes);
}

std::byte* SharedMemory::map(std::int64_t bytes) {
    if (bytes > bytes_) {
        void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
        if (mapped == MAP_FAILED) {
            throw std::system_error(errno, std::generic_category(), "cannot map shared memory");
        }
        unmap();
        data_ = static_cast<std::byte*>(mapped);
        bytes_ = bytes;
    }
    return data_;
}

}  // namespace sweep

#include "harness/process/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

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
    // An empty tensor has an address too.
    bytes = std::max<std::int64_t>(bytes, 1);
    if (bytes > bytes_) {
        unmap();
        void* mapped = ftruncate(file_.number(), bytes) == 0
                           ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0)
                           : MAP_FAILED;
        if (mapped == MAP_FAILED) {
            throw std::system_error(errno, std::generic_category(), "cannot get shared memory");
        }
        data_ = static_cast<std::byte*>(mapped);
        bytes_ = bytes;
    }
    return data_;
}

}  // namespace sweep

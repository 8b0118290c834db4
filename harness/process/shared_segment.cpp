#include "harness/process/shared_segment.h"

#include <sys/shm.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace sweep {

SharedSegment SharedSegment::make(std::int64_t bytes) {
    const int id = shmget(IPC_PRIVATE, bytes, 0600 | SHM_NORESERVE);
    if (id < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot get shared memory");
    }
    return {id, bytes};
}

SharedSegment::SharedSegment(int id, std::int64_t bytes) : id_(id), bytes_(bytes) {
    void* attached = shmat(id, nullptr, 0);
    const int error = errno;
    // Linux removes it only once nobody has it, and lets others attach it until then.
    shmctl(id, IPC_RMID, nullptr);
    if (reinterpret_cast<std::intptr_t>(attached) == -1) {
        throw std::system_error(error, std::generic_category(), "cannot attach shared memory");
    }
    data_ = static_cast<std::byte*>(attached);
}

SharedSegment::SharedSegment(SharedSegment&& other) noexcept
    : id_(other.id_), bytes_(other.bytes_), data_(std::exchange(other.data_, nullptr)) {}

SharedSegment::~SharedSegment() {
    if (data_ != nullptr) {
        shmdt(data_);
    }
}

}  // namespace sweep

// Memory of a fixed size that another process attaches by its id. It is no file, so a limit on the size of files does
// not bind it, and it goes with the last process that has it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sweep {

class SharedSegment {
public:
    // Both throw std::system_error. A segment can be attached as long as some process has it.
    static SharedSegment make(std::int64_t bytes);
    static SharedSegment attach(int id) { return {id, 0}; }

    SharedSegment(const SharedSegment&) = delete;
    SharedSegment& operator=(const SharedSegment&) = delete;
    SharedSegment(SharedSegment&& other) noexcept;
    ~SharedSegment();

    int id() const { return id_; }
    std::byte* data() const { return data_; }
    // Known only to its maker.
    std::int64_t bytes() const { return bytes_; }

private:
    SharedSegment(int id, std::int64_t bytes);

    int id_;
    std::int64_t bytes_;
    std::byte* data_ = nullptr;
};

}  // namespace sweep

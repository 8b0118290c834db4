// An open file descriptor, closed with its owner.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace sweep {

class Descriptor {
public:
    Descriptor() = default;
    // Takes what a system call returned. Throws if that was an error.
    Descriptor(int number, const char* what) : number_(number) {
        if (number < 0) {
            throw std::system_error(errno, std::generic_category(), what);
        }
    }
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0) {
            close(number_);
        }
    }

    // Negative if it is closed, which poll ignores.
    int number() const { return number_; }

private:
    int number_ = -1;
};

}  // namespace sweep

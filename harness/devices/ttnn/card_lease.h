// Which workers of this host use which cards, so that none is reset under another. It spans threads, runs and users.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "harness/process/descriptor.h"

namespace sweep {

std::filesystem::path lock_folder();

// A share of one card, and of the host. It is a set of file locks, so it ends with its process.
class CardLease {
public:
    enum class Scope : std::uint8_t { kHost, kCard };

    explicit CardLease(const std::string& card);

    // Waits for any reset that is under way. Throws Interrupted.
    void acquire();
    void release();
    // Whether another worker waits for this one to release, so that it can reset.
    bool is_wanted() const;
    // Releases, and calls `reset` once every other worker in the scope has too. False if one did not in time.
    bool alone_in(Scope scope, double seconds, const std::function<void()>& reset);

private:
    // Users share `use`. A reset first closes `gate`, which keeps new users out and tells the present ones to leave.
    struct Locks {
        Descriptor gate;
        Descriptor use;
    };

    std::array<Locks, 2> scopes_;
    bool held_ = false;
};

}  // namespace sweep

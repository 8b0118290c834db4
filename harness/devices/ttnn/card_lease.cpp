#include "harness/devices/ttnn/card_lease.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "harness/process/process.h"
#include "harness/process/stop.h"

namespace sweep {
namespace {

Descriptor open_lock(std::string name) {
    std::ranges::replace(name, '/', '_');
    const std::string path = lock_folder() / ("sweep-" + name);
    constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW;
    // Linux refuses O_CREAT on another user's file in such a folder, so making and opening are two steps.
    if (const int made = open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0444); made >= 0) {
        fchmod(made, 0444);
        return {made, path.c_str()};
    }
    return {open(path.c_str(), kFlags), ("cannot open the lock " + path + "; set SWEEP_LOCK_DIR").c_str()};
}

bool try_lock(const Descriptor& file, int mode) {
    return flock(file.number(), mode | LOCK_NB) == 0;
}

void unlock(const Descriptor& file) {
    flock(file.number(), LOCK_UN);
}

bool wait_until(Clock::time_point deadline, const std::function<bool()>& is_done) {
    while (!is_done()) {
        if (stop_requested()) {
            throw Interrupted();
        }
        if (Clock::now() >= deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return true;
}

bool is_open(const Descriptor& gate) {
    const bool open = try_lock(gate, LOCK_SH);
    unlock(gate);
    return open;
}

}  // namespace

// /run/lock belongs to the host, where Slurm may give each task a /tmp of its own.
std::filesystem::path lock_folder() {
    if (const char* chosen = std::getenv("SWEEP_LOCK_DIR"); chosen != nullptr && *chosen != '\0') {
        return chosen;
    }
    return access("/run/lock", W_OK) == 0 ? "/run/lock" : "/tmp";
}

CardLease::CardLease(const std::string& card)
    : scopes_{{{open_lock("host.gate"), open_lock("host.use")},
               {open_lock("card-" + card + ".gate"), open_lock("card-" + card + ".use")}}} {}

void CardLease::acquire() {
    // All or nothing, since a share that is held while waiting would keep a reset of the other scope waiting too.
    wait_until(Clock::time_point::max(), [&] {
        held_ = held_ || std::ranges::all_of(scopes_, [](const Locks& locks) {
                    return is_open(locks.gate) && try_lock(locks.use, LOCK_SH);
                });
        if (!held_) {
            release();
        }
        return held_;
    });
}

void CardLease::release() {
    held_ = false;
    for (const Locks& locks : scopes_) {
        unlock(locks.use);
    }
}

bool CardLease::is_wanted() const {
    return held_ && !std::ranges::all_of(scopes_, is_open, &Locks::gate);
}

bool CardLease::alone_in(Scope scope, double seconds, const std::function<void()>& reset) {
    release();
    const Locks& host = scopes_.front();
    const Locks& locks = scopes_.at(static_cast<std::size_t>(scope));
    const Clock::time_point deadline = in_seconds(seconds);
    // A card's reset is a use of the host, so that the two kinds never overlap.
    const bool alone = wait_until(deadline, [&] { return try_lock(locks.gate, LOCK_EX); }) &&
                       wait_until(deadline, [&] { return try_lock(locks.use, LOCK_EX); }) &&
                       (scope == Scope::kHost || wait_until(deadline, [&] { return try_lock(host.use, LOCK_SH); }));
    if (alone) {
        reset();
    }
    release();
    unlock(locks.gate);
    return alone;
}

}  // namespace sweep

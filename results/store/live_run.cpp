#include "results/store/live_run.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "results/store/database_file.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// Well clear of the bytes that SQLite locks, which start at 2^30.
constexpr off_t kFirstByte = off_t{1} << 40U;

struct flock byte_of(std::int64_t run, short type) {
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = kFirstByte + run;
    range.l_len = 1;
    return range;
}

void release(int descriptor, std::int64_t run) {
    struct flock range = byte_of(run, F_UNLCK);
    fcntl(descriptor, F_OFD_SETLK, &range);
}

}  // namespace

LiveRun::LiveRun(Database& database, const Run& run)
    : descriptor_(lasting_descriptor(database.getFilename(), O_RDWR)), run_(run.number) {
    struct flock range = byte_of(run_, F_WRLCK);
    if (fcntl(descriptor_, F_OFD_SETLK, &range) != 0 && (errno == EAGAIN || errno == EACCES)) {
        throw InputError(fmt::format("run {} of {} is still going in another process", run_, database.getFilename()));
    }
    try {
        const bool shared = database
                                .execAndGet(
                                    "SELECT EXISTS (SELECT 1 FROM parts) OR "
                                    "EXISTS (SELECT 1 FROM runs WHERE partition_count > 1 OR night != '')")
                                .getInt() != 0;
        choose_journal(database, shared ? Sharing::kBetweenHosts : Sharing::kOneHost);
        // Waits for a `prune` that looked before the lock was taken.
        const WriteTransaction transaction(database);
        find_run(database, run_);
    } catch (...) {
        release(descriptor_, run_);
        throw;
    }
}

LiveRun::~LiveRun() {
    release(descriptor_, run_);
}

bool is_live(Database& database, const Run& run) {
    struct flock range = byte_of(run.number, F_WRLCK);
    if (fcntl(lasting_descriptor(database.getFilename(), O_RDONLY), F_OFD_GETLK, &range) != 0) {
        return run.state == RunState::kRunning;
    }
    return range.l_type != F_UNLCK;
}

}  // namespace sweep

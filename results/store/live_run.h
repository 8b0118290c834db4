// Telling a run that is at work from one that was killed. Both have the state `running`.
#pragma once

#include "results/store/runs.h"

namespace sweep {

// Held by the process that writes a run, for as long as it does. It is a lock on one byte, far past the end of the
// database's file, so it ends with the process and shows on every host of a shared file system.
class LiveRun {
public:
    // For a stored run, outside any transaction. Throws InputError if another process holds the run or has dropped it.
    // Also chooses the file's journal: a part or a history is shared between hosts, and any other file is not.
    LiveRun(Database& database, const Run& run);
    LiveRun(const LiveRun&) = delete;
    LiveRun& operator=(const LiveRun&) = delete;
    ~LiveRun();

private:
    int descriptor_;
    std::int64_t run_;
};

// Whether a process holds the run. On a file system that cannot say, any run in the state `running` may be live.
bool is_live(Database& database, const Run& run);

}  // namespace sweep

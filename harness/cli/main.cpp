#include <SQLiteCpp/Exception.h>
#include <fmt/core.h>
#include <sqlite3.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "harness/cli/command.h"
#include "kernels/simd/width.h"
#include "shard_spec/error.h"

namespace {

int fail(const char* prefix, const char* cause, sweep::ExitStatus status) {
    std::fflush(stdout);
    std::fprintf(stderr, "error: %s%s\n", prefix, cause);
    return status;
}

}  // namespace

int main(int argc, char** argv) {
    // A file size limit then fails a write, as a full disk does, instead of killing the process.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        if (const char* widest = std::getenv("SWEEP_SIMD")) {
            sweep::limit_simd(widest);
        }
        const sweep::ExitStatus status = sweep::run_command_line(argc, argv);
        if (std::fflush(stdout) != 0) {
            return fail("", "cannot write to standard output", sweep::kExitIncomplete);
        }
        return status;
    } catch (const sweep::InputError& error) {
        return fail("", error.what(), sweep::kExitBadInput);
    } catch (const SQLite::Exception& error) {
        if (error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB) {
            return fail("the database is damaged: ", error.what(), sweep::kExitBadInput);
        }
        if (error.getErrorCode() == SQLITE_BUSY) {
            return fail("another process holds the database's lock: ", error.what(), sweep::kExitIncomplete);
        }
        return fail("the database cannot be used (is the disk full, or read-only?): ", error.what(),
                    sweep::kExitIncomplete);
    } catch (const std::exception& error) {
        return fail("", error.what(), sweep::kExitIncomplete);
    }
}

#include <fmt/core.h>
#include <malloc.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "harness/cli/command.h"
#include "kernels/simd/width.h"
#include "results/store/database.h"
#include "shard_spec/error.h"

namespace {

int fail(const char* cause, sweep::ExitStatus status) {
    std::fflush(stdout);
    std::fprintf(stderr, "error: %s\n", cause);
    return status;
}

}  // namespace

int main(int argc, char** argv) {
    // A file size limit then fails a write, as a full disk does, instead of killing the process.
    std::signal(SIGXFSZ, SIG_IGN);
    // SQLite takes and frees some pages for each condition that it evaluates. By default they would go back to the
    // kernel each time, and so would a tensor's.
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    try {
        if (const char* widest = std::getenv("SWEEP_SIMD")) {
            sweep::limit_simd(widest);
        }
        const sweep::ExitStatus status = sweep::run_command_line(argc, argv);
        if (std::fflush(stdout) != 0) {
            return fail("cannot write to standard output", sweep::kExitIncomplete);
        }
        return status;
    } catch (const sweep::InputError& error) {
        return fail(error.what(), sweep::kExitBadInput);
    } catch (const std::exception& error) {
        if (const auto failure = sweep::database_failure(error)) {
            return fail(failure->message.c_str(), failure->damaged ? sweep::kExitBadInput : sweep::kExitIncomplete);
        }
        return fail(error.what(), sweep::kExitIncomplete);
    }
}

#include "tests/fuzz/target.h"

#include <sys/mman.h>
#include <unistd.h>

#include "shard_spec/error.h"

std::filesystem::path sweep::as_file(std::string_view text) {
    static const int file = memfd_create("input", 0);
    require(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text));
    return "/proc/self/fd/" + std::to_string(file);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    try {
        sweep::fuzz({data, size});
    } catch (const sweep::InputError& error) {
        sweep::require(*error.what() != '\0');
    }
    return 0;
}

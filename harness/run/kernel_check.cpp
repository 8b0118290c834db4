#include "harness/run/kernel_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/devices/ttnn/ttnn_process.h"
#include "harness/process/stop.h"
#include "results/reports/wording.h"

namespace sweep {
namespace {

constexpr double kSecondsBetweenCounts = 15;

// "ckernel_sfpu_exp.h" is named for exp, exp2 and expm1.
bool is_named_for(std::string_view file, std::string_view op) {
    const std::string_view stem = file.substr(0, file.rfind('.'));
    return stem.ends_with(op) || op.starts_with(stem.substr(stem.rfind('_') + 1));
}

}  // namespace

KernelCheck::KernelCheck(std::vector<TracedCall> calls, Worker& worker, const PrecompilerOptions& precompilers,
                         std::function<void(const std::string&)> tell)
    : calls_(std::move(calls)), tell_(std::move(tell)), next_line_(in_seconds(kSecondsBetweenCounts)) {
    look_at_sources(worker);
    std::set<std::string> all;
    std::set<std::string> touched;
    for (const TracedCall& call : calls_) {
        for (const auto& [folder, print] : *call.kernels) {
            all.insert(folder);
            if (is_touched(folder, print)) {
                touched.insert(folder);
            }
        }
    }
    touched_ = touched.size();
    if (touched_ > 0) {
        tell_(fmt::format("The sources of {} of {} have changed{}; compiling those", touched_,
                          counted(std::ssize(all), "kernel"),
                          edited_.empty() ? "" : fmt::format(" (saved lately: {})", fmt::join(edited_, ", "))));
        compile_touched(precompilers);
    }
}

bool KernelCheck::is_touched(const std::string& folder, const KernelPrint& then) const {
    const auto found = now_.find(folder);
    // One that has been compiled is judged by its bytes.
    return found == now_.end() || !found->second.bytes.empty() || then.sources.empty() ||
           found->second.sources != then.sources;
}

void KernelCheck::look_at_sources(Worker& worker) {
    // The answer must fit a line of the protocol.
    constexpr std::size_t kFoldersInARequest = 2000;
    std::set<std::string> folders;
    for (const TracedCall& call : calls_) {
        for (const auto& [folder, print] : *call.kernels) {
            folders.insert(folder);
        }
    }
    while (!folders.empty()) {
        Json some = Json::array();
        while (!folders.empty() && some.size() < kFoldersInARequest) {
            some.push_back(std::move(folders.extract(folders.begin()).value()));
        }
        Answer answer = worker.run_errand(dump_json({{"sources", some}}));
        if (answer.kernels) {
            now_.merge(*answer.kernels);
        }
        edited_ = edited_.empty() ? std::move(answer.edited_sources) : edited_;
    }
}

void KernelCheck::compile_touched(const PrecompilerOptions& precompilers) {
    // A file's name decides nothing, but the ops that the latest is named for are the likeliest to have changed.
    std::ranges::stable_sort(calls_, {}, [&](const TracedCall& call) {
        return std::ranges::find_if(
                   edited_, [&](const std::string& file) { return is_named_for(file, call.vector->op->name); }) -
               edited_.begin();
    });
    // A precompiler takes seconds to open, so each must have a few kernels to compile.
    const std::size_t count = std::min(precompilers.count, (touched_ + 3) / 4);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        threads.emplace_back([&] {
            try {
                const std::unique_ptr<WorkerProcess> precompiler = make_ttnn_process(precompilers.device);
                precompiler->open();
                for (std::vector<std::string> claimed; const TracedCall* call = take(claimed);) {
                    compile(*precompiler, *call, claimed);
                }
                precompiler->close();
            } catch (const Interrupted&) {
                // It is thrown again below.
            } catch (const std::exception& error) {
                const std::scoped_lock lock(mutex_);
                tell_("note: a precompiler could not compile: " + printable(error.what()));
            }
        });
    }
    threads.clear();
    if (stop_requested()) {
        throw Interrupted();
    }
}

// The next call with a kernel that is still to be compiled, and those kernels. Null if there is none.
const TracedCall* KernelCheck::take(std::vector<std::string>& claimed) {
    // A kernel may fail to come of one call because another of that call does not compile.
    constexpr int kMostAttempts = 3;
    const std::scoped_lock lock(mutex_);
    claimed.clear();
    while (claimed.empty() && next_ < calls_.size()) {
        for (const auto& [folder, print] : *calls_[next_++].kernels) {
            const bool is_compiled = now_.contains(folder) && !now_.at(folder).bytes.empty();
            if (is_touched(folder, print) && !is_compiled && attempts_[folder] < kMostAttempts &&
                claimed_.insert(folder).second) {
                ++attempts_[folder];
                claimed.push_back(folder);
            }
        }
    }
    return claimed.empty() ? nullptr : &calls_[next_ - 1];
}

void KernelCheck::compile(WorkerProcess& precompiler, const TracedCall& call, const std::vector<std::string>& claimed) {
    LoadedKernels found = compile_call(precompiler, *call.vector).kernels.value_or(LoadedKernels{});
    const auto is_found = [&](const std::string& folder) { return found.contains(folder); };
    if (!is_plain(*call.vector) && !std::ranges::all_of(claimed, is_found)) {
        found.merge(compile_call(precompiler, twin_of(*call.vector)).kernels.value_or(LoadedKernels{}));
    }
    const std::scoped_lock lock(mutex_);
    for (const auto& [folder, print] : found) {
        compiled_ += now_[folder].bytes.empty() && attempts_.contains(folder) ? 1 : 0;
        now_[folder] = print;
    }
    for (const std::string& folder : claimed) {
        claimed_.erase(folder);
        if (is_found(folder) && found[folder].bytes != call.kernels->at(folder).bytes &&
            told_.insert(call.vector->op).second) {
            tell_(fmt::format("  {} has changed, in its kernel {}", call.vector->op->name, kernel_name(folder)));
        }
    }
    if (Clock::now() >= next_line_) {
        next_line_ = in_seconds(kSecondsBetweenCounts);
        tell_(fmt::format("  {} of {} compiled", compiled_, touched_));
    }
}

std::string KernelCheck::change_in(const LoadedKernels& kernels) const {
    std::string doubt;
    for (const auto& [folder, print] : kernels) {
        const std::string bytes = now_.contains(folder) ? now_.at(folder).bytes : "";
        if (!is_touched(folder, print) || bytes == print.bytes) {
            continue;
        }
        if (!bytes.empty()) {
            return fmt::format("the kernel {} loads other bytes", kernel_name(folder));
        }
        doubt = fmt::format("the kernel {} has other sources, and could not be compiled to compare it",
                            kernel_name(folder));
    }
    return doubt;
}

LoadedKernels KernelCheck::refreshed(LoadedKernels kernels) const {
    for (auto& [folder, print] : kernels) {
        print.sources = now_.at(folder).sources;
    }
    return kernels;
}

}  // namespace sweep

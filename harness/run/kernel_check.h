// Which of the kernels that a run loaded would load other bytes now.
#pragma once

#include <functional>

#include "harness/run/precompilers.h"
#include "harness/trial/worker.h"

namespace sweep {

struct TracedCall {
    const Vector* vector;
    const LoadedKernels* kernels;
};

class KernelCheck {
public:
    // Looks at the kernels' sources, and compiles each kernel whose sources have changed, once. `tell` gets lines for
    // people who wait, among them each op as soon as it is known to have changed. Throws Interrupted or MachineError.
    KernelCheck(std::vector<TracedCall> calls, Worker& worker, const PrecompilerOptions& precompilers,
                std::function<void(const std::string&)> tell);

    // Why a call that loaded these must run again; empty if it need not.
    std::string change_in(const LoadedKernels& kernels) const;
    // For one that need not: the same kernels, with their sources as they are now.
    LoadedKernels refreshed(LoadedKernels kernels) const;

private:
    bool is_touched(const std::string& folder, const KernelPrint& then) const;
    void look_at_sources(Worker& worker);
    void compile_touched(const PrecompilerOptions& precompilers);
    const TracedCall* take(std::vector<std::string>& claimed);
    void compile(WorkerProcess& precompiler, const TracedCall& call, const std::vector<std::string>& claimed);

    std::vector<TracedCall> calls_;
    std::function<void(const std::string&)> tell_;
    // Their bytes are empty until they have been compiled.
    LoadedKernels now_;
    std::vector<std::string> edited_;

    std::mutex mutex_;
    std::size_t next_ = 0;
    std::set<std::string> claimed_;
    std::map<std::string, int> attempts_;
    std::set<const UnaryOp*> told_;
    std::size_t touched_ = 0;
    std::size_t compiled_ = 0;
    Clock::time_point next_line_;
};

}  // namespace sweep

// Which call a precompiler compiles next. It is not safe for threads by itself.
#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "harness/run/plan.h"
#include "harness/trial/job.h"

namespace sweep {

class CompileQueue {
public:
    // A precompiler that is just ahead of a worker is caught up, and then one waits for the other. So it leaves the
    // worker this many tasks to compile for itself, as long as there are others.
    static constexpr std::size_t kLead = 8;

    enum class Extent : std::uint8_t {
        // One call for each pair of kernel keys, and only what a passing vector needs.
        kLikely,
        // Every distinct call, since keys only estimate which calls share kernels, and the controls of a failure too.
        kWhole,
    };

    // In the order of the run.
    CompileQueue(std::span<const Task* const> tasks, Criteria criteria, Extent extent);

    // Workers have taken so many tasks from each end, which need no precompiler any more.
    void follow(std::size_t front, std::size_t back);

    // The calls of one task that nobody has been given: its own, and those that judging it takes. Empty at the end.
    std::vector<Vector> take();
    // Whatever came of it.
    void finish(const Vector& call);
    // The tasks that neither a worker nor a precompiler has taken.
    std::size_t size() const { return open_.size(); }

private:
    std::size_t choose();
    bool would_wait(const Vector& vector) const;
    std::vector<Vector> calls_of(const Vector& vector) const;

    std::span<const Task* const> tasks_;
    Criteria criteria_;
    Extent extent_;
    std::set<std::size_t> open_;
    std::size_t front_ = 0;
    std::size_t back_ = 0;
    bool took_from_back_ = false;
    // What tells apart the calls that have been given out.
    std::set<std::pair<std::uint64_t, std::uint64_t>> given_;
    // For each kernel key of those: whether a call with it has finished.
    std::map<std::uint64_t, bool> compiled_;
};

}  // namespace sweep

#include "harness/run/compile_queue.h"

#include <algorithm>

#include "harness/trial/worker.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

// How far to look for a task whose kernels no other precompiler is compiling.
constexpr std::size_t kMostPassedOver = 2048;

VectorId id_without_values(Vector call) {
    call.stimulus = {};
    call.seed = 0;
    return vector_id(call);
}

}  // namespace

CompileQueue::CompileQueue(std::span<const Task* const> tasks, Criteria criteria, Extent extent)
    : tasks_(tasks), criteria_(std::move(criteria)), extent_(extent) {
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        open_.insert(open_.end(), index);
    }
}

void CompileQueue::follow(std::size_t front, std::size_t back) {
    front_ = std::min(front, tasks_.size());
    back_ = std::min(back, tasks_.size());
    open_.erase(open_.begin(), open_.lower_bound(front_));
    open_.erase(open_.lower_bound(tasks_.size() - back_), open_.end());
}

bool CompileQueue::would_wait(const Vector& vector) const {
    return std::ranges::any_of(std::array{tensor_kernel_key(vector), compute_kernel_key(vector)}, [&](auto key) {
        const auto found = compiled_.find(key);
        return found != compiled_.end() && !found->second;
    });
}

std::size_t CompileQueue::choose() {
    const auto first_free = [&](const auto& first, const auto& last) {
        if (first == last) {
            return *std::prev(last);
        }
        auto next = first;
        for (std::size_t passed = 0; next != last && passed < kMostPassedOver; ++next, ++passed) {
            if (!would_wait(tasks_[*next]->vector())) {
                return *next;
            }
        }
        return *first;
    };
    took_from_back_ = back_ > 0 && !took_from_back_;
    if (took_from_back_) {
        const std::size_t end = tasks_.size() - std::min(tasks_.size(), back_ + kLead);
        return first_free(std::reverse_iterator(open_.lower_bound(end)), open_.rend());
    }
    return first_free(open_.lower_bound(front_ == 0 ? 0 : front_ + kLead), open_.end());
}

std::vector<Vector> CompileQueue::calls_of(const Vector& vector) const {
    std::vector<Vector> calls = given_.empty() ? health_check_vectors() : std::vector<Vector>();
    if (extent_ == Extent::kLikely && !calls.empty()) {
        // The others are tried only if the first fails.
        calls.resize(1);
    }
    calls.push_back(vector);
    std::ranges::move(possible_side_calls({.vector = vector, .standard = standard_for(vector, criteria_)}),
                      std::back_inserter(calls));
    if (extent_ == Extent::kWhole && find_op("identity").takes(vector.dtype) && !vector.output_dtype) {
        calls.push_back(identity_like(vector));
    }
    return calls;
}

std::vector<Vector> CompileQueue::take() {
    std::vector<Vector> calls;
    while (calls.empty() && !open_.empty()) {
        for (Vector& call : calls_of(tasks_[open_.extract(choose()).value()]->vector())) {
            const std::pair keys{tensor_kernel_key(call), compute_kernel_key(call)};
            if (given_.emplace(extent_ == Extent::kWhole ? id_without_values(call) : keys.first, keys.second).second) {
                compiled_.try_emplace(keys.first, false);
                compiled_.try_emplace(keys.second, false);
                calls.push_back(std::move(call));
            }
        }
    }
    return calls;
}

void CompileQueue::finish(const Vector& call) {
    compiled_[tensor_kernel_key(call)] = true;
    compiled_[compute_kernel_key(call)] = true;
}

}  // namespace sweep

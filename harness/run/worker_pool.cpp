#include "harness/run/worker_pool.h"

#include <fmt/core.h>

#include "harness/process/host.h"
#include "harness/process/stop.h"

namespace sweep {

WorkerPool::WorkerPool(const DeviceOptions& options, std::vector<std::int64_t> device_ids,
                       std::optional<std::int64_t> jobs)
    : options_(options), device_ids_(std::move(device_ids)), jobs_(jobs.value_or(device_ids_.size())) {
    if (jobs_ < device_ids_.size()) {
        throw InputError(fmt::format("--jobs {} is too few for {} device ids", jobs_, device_ids_.size()));
    }
    if (jobs_ == 0) {
        jobs_ = options.device == "model" ? usable_cores() : 1;
    }
    if (device_ids_.empty()) {
        device_ids_ = {0};
    }
}

const Target& WorkerPool::open() {
    if (info_) {
        return *info_;
    }
    for (const std::int64_t id : device_ids_) {
        options_.device_id = id;
        workers_.emplace_back(options_, limits_).device().launch();
    }
    std::vector<std::int64_t> opened;
    auto smallest = workers_.end();
    for (auto worker = workers_.begin(); worker != workers_.end();) {
        const std::int64_t id = worker->device().options().device_id;
        try {
            const Target target = worker->open();
            if (info_ && target.arch != info_->arch) {
                throw InputError(fmt::format("device {} is a {} and the first a {}; a run has one target", id,
                                             target.arch, info_->arch));
            }
            // Harvesting leaves cards of one kind different grids, and every vector must fit them all.
            if (!info_ || target.grid_x * target.grid_y < info_->grid_x * info_->grid_y) {
                info_ = target;
                smallest = worker;
            }
            opened.push_back(id);
            ++worker;
        } catch (const MachineError& error) {
            worker = workers_.erase(worker);
            if (stop_requested() || workers_.empty()) {
                throw;
            }
            notes_.emplace_back(error.what());
        }
    }
    // The first one's allowance then holds for all.
    workers_.splice(workers_.begin(), workers_, smallest);
    if (jobs_ > device_ids_.size() && info_.value().platform == "card") {
        throw InputError(fmt::format("--jobs {} needs as many cards, each named by --device-id", jobs_));
    }
    for (std::size_t job = device_ids_.size(); job < jobs_; ++job) {
        options_.device_id = opened[job % opened.size()];
        workers_.emplace_back(options_, limits_).device().launch();
    }
    if (std::optional<std::string> note = workers_.front().device().reset_note()) {
        notes_.push_back(std::move(*note));
    }
    if (!info_.value().extensions.contains("read_back")) {
        notes_.emplace_back(
            "this worker cannot read an input back, so no vector was checked for an op that changes its input");
    }
    return info_.value();
}

}  // namespace sweep

#include "harness/investigate/tester.h"

#include "harness/devices/worker.h"

namespace sweep {

Tester::Tester(const DeviceOptions& options)
    : worker_(std::make_unique<Worker>(options)), info_(worker_->open()), rules_(rules_for(options, info_)) {}

Tester::~Tester() {
    restart();
}

Result Tester::run(const Vector& vector) {
    Result result = worker_->run(worker_->job_for(vector));
    worker_->add_control(vector, result);
    return result;
}

Result Tester::run_transfer(const Vector& vector) {
    return worker_->run(worker_->job_for(vector, Work::kTransfer));
}

void Tester::restart() {
    worker_->worker().close();
}

}  // namespace sweep

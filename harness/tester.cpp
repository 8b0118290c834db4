#include "harness/tester.h"

#include "harness/supervisor.h"

namespace sweep {

Tester::Tester(const DeviceOptions& options)
    : supervisor_(std::make_unique<Supervisor>(options)),
      info_(supervisor_->open()),
      rules_(rules_for(options, info_)) {}

Tester::~Tester() {
    restart();
}

Result Tester::run(const Vector& vector) {
    Result result = supervisor_->run(supervisor_->job_for(vector));
    supervisor_->add_control(vector, result);
    return result;
}

Result Tester::run_transfer(const Vector& vector) {
    return supervisor_->run(supervisor_->job_for(vector, Work::kTransfer));
}

void Tester::restart() {
    supervisor_->worker().close();
}

}  // namespace sweep

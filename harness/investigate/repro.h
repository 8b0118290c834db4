// A vector as a pytest file that needs only torch and ttnn, and as a ticket.
#pragma once

#include "harness/devices/call.h"
#include "harness/investigate/subject.h"
#include "kernels/judge/criteria.h"
#include "results/triage/triage.h"

namespace sweep {

// The vector's input, then the least right value of each element, then the greatest. `result` is what is to be shown.
std::string repro_data(const Vector& vector, const Criteria& criteria, const std::optional<Result>& result);
std::string repro_data_name(const Vector& vector);

// `earlier` are run first, in the same process. The test runs on `simulator`, where there is such a file, unless it is
// given another.
std::string repro_test(const Subject& subject, const std::vector<Vector>& earlier, const std::string& simulator);
std::string repro_test_name(const Vector& vector);

// In Markdown. `has_files` says that the two files above go with it.
std::string ticket_text(const Subject& subject, const std::vector<Vector>& earlier, const Finding* finding,
                        const std::string& core_picture, bool has_files);

// To end a ticket: what came of a call with TT-NN's watcher on.
std::string watcher_section(const Account& watched);

}  // namespace sweep

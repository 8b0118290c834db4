// A vector as a pytest file that needs only torch and ttnn, and as a ticket.
#pragma once

#include "harness/investigate/subject.h"
#include "kernels/judge/criteria.h"

namespace sweep {

// The vector's input, then the least right value of each element, then the greatest.
std::string repro_data(const Vector& vector, const Criteria& criteria);
std::string repro_data_name(const Vector& vector);

// `earlier` are run first, in the same process.
std::string repro_test(const Subject& subject, const std::vector<Vector>& earlier);
std::string repro_test_name(const Vector& vector);

std::string repro_ticket(const Subject& subject, const std::vector<Vector>& earlier, const std::string& core_picture);

}  // namespace sweep

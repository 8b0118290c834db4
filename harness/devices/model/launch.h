// Running an op's kernel on each shard, in the stored format.
#pragma once

#include <functional>

#include "harness/devices/model/fault.h"

namespace sweep {

// `source` gives the bytes that a shard of `output` is computed from, which may be that shard's own.
void launch(const Vector& vector, const Program& program, const std::function<const std::byte*(std::int64_t)>& source,
            const DeviceTensor& output, const Faults& faults);

}  // namespace sweep

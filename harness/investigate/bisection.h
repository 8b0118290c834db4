// Finding the first of several runtimes at which one vector's verdict, or else its accuracy, changes.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "results/store/result.h"

namespace sweep {

struct FirstChange {
    // The last that is like the oldest, and the first that is not. Those between them gave no verdict.
    std::size_t before = 0;
    std::size_t first = 0;
    // "pass became fail", or what became of the accuracy.
    std::string words{};
};

// `result_of` is asked at most once for each index below `count`. Where the oldest and the newest differ, one change
// between them is taken for granted. Where they do not, a fault may have come and gone, so all are asked.
std::optional<FirstChange> find_first_change(std::size_t count, const std::function<Result(std::size_t)>& result_of);

}  // namespace sweep

// What the accuracy page shows: each op's figures, and its error curves in this run and the base.
#pragma once

#include "results/compare/diff.h"
#include "results/dashboard/site.h"

namespace sweep {

// Writes the rows as "accuracy", and the curves of each op as "curves-0" and so on.
void write_accuracy(Site& site, Database& database, const Run& run, const std::optional<Diff>& diff);

}  // namespace sweep

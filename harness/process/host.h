// Facts about the machine and the folder that we run in.
#pragma once

#include <string>

namespace sweep {

std::string host_name();

// Under Slurm or taskset, fewer than the host has.
std::size_t usable_cores();

// Of the current folder; empty outside a repository, or without git.
std::string current_commit();

}  // namespace sweep

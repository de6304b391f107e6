#pragma once

#include <span>

#include "sim/base/cluster.hpp"

namespace lockstep::cli {

/// The work that the processes of lockstep-mpi can share: sweeps and fuzz campaigns.
std::span<const WorkKind> work_kinds();

}  // namespace lockstep::cli

#pragma once

#include <span>

#include "sim/base/cluster.hpp"

namespace lockstep::cli {

/// The processes of lockstep-mpi can share two kinds of work: sweeps and fuzz campaigns.
std::span<const WorkKind> work_kinds();

}  // namespace lockstep::cli

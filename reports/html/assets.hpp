#pragma once

#include "sim/base/embedded.hpp"

namespace lockstep::reports {

/// The files in assets/ are compiled in, sorted by name.
std::span<const EmbeddedFile> page_assets();

}  // namespace lockstep::reports

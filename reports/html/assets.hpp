#pragma once

#include "sim/base/embedded.hpp"

namespace lockstep::reports {

/// The files of assets/, in order of name.
std::span<const EmbeddedFile> page_assets();

}  // namespace lockstep::reports

#pragma once

#include "sim/support/embedded.hpp"

namespace lockstep {

/// The files of assets/, in order of name.
std::span<const EmbeddedFile> page_assets();

}  // namespace lockstep

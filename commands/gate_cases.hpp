// Reads gate files, and runs their cases.
#pragma once

#include "sim/base/embedded.hpp"
#include "sim/model/findings/gate_case.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::commands {

/// Bad input goes into the case's `error`, so that the other cases still run.
GateCase run_gate_case(const Document& document, ScenarioReader& reader, const Policy& policy);

/// The real incidents in catalogue/, which are compiled in.
std::span<const EmbeddedFile> catalogue_files();

}  // namespace lockstep::commands

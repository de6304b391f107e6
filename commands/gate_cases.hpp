#pragma once

#include "commands/gate_programs.hpp"
#include "sim/base/embedded.hpp"
#include "sim/model/findings/gate_case.hpp"
#include "sim/model/scenario/reading.hpp"

namespace lockstep::commands {

/// Bad input is stored in the case's `error` and not thrown, so that the other cases still run.
/// Once `stop` is set, a case that has no result yet is marked as interrupted.
GateCase run_gate_case(const Document& document, ScenarioReader& reader, GatePrograms& programs,
                       const Policy& policy, const std::atomic<bool>* stop);

/// The gate files in catalogue/ describe real incidents, and are compiled into the program.
std::span<const EmbeddedFile> catalogue_files();

}  // namespace lockstep::commands

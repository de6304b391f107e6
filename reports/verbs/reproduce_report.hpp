#pragma once

#include "reports/report.hpp"
#include "sim/reproduce/reproduce.hpp"
#include "sim/support/embedded.hpp"

namespace lockstep {

/// From reports/scripts/.
std::span<const EmbeddedFile> script_templates();

/// Its text is the script.
Report reproduce_report(const Job& job, const Reproduction& reproduction);

}  // namespace lockstep

#pragma once

#include "reports/report.hpp"
#include "sim/base/embedded.hpp"
#include "sim/explore/reproduce/reproduce.hpp"

namespace lockstep::reports {

/// From reports/scripts/.
std::span<const EmbeddedFile> script_templates();

/// Its text is the script.
Report reproduce_report(const Job& job, const explore::Reproduction& reproduction);

}  // namespace lockstep::reports

#pragma once

#include "reports/report.hpp"
#include "sim/base/embedded.hpp"
#include "sim/explore/reproduce/reproduce.hpp"

namespace lockstep::reports {

/// The templates in reports/scripts/ are compiled in.
std::span<const EmbeddedFile> script_templates();

/// The report's text is the torchrun script.
Report reproduce_report(const Job& job, const explore::Reproduction& reproduction);

}  // namespace lockstep::reports

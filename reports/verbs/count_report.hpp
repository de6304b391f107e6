#pragma once

#include "reports/report.hpp"
#include "sim/model/datasets/data_files.hpp"
#include "sim/model/datasets/verify.hpp"

namespace lockstep::reports {

/// The report's text is a CSV manifest that reads back as `files`, which must not be empty.
Report count_report(const Dataset& data);
Report verify_report(const ManifestChanges& changes);

}  // namespace lockstep::reports

#pragma once

#include "reports/report.hpp"
#include "sim/model/datasets/data_files.hpp"

namespace lockstep::reports {

/// The report's text is a CSV manifest that reads back as `files`, which must not be empty.
Report count_report(const std::vector<DataFile>& files,
                    const std::vector<std::string>& passed_over);

}  // namespace lockstep::reports

// Parses manifests that are tables of names and rows, written by hand or by a spreadsheet.
#pragma once

#include <string_view>
#include <vector>

#include "sim/model/datasets/data_files.hpp"

namespace lockstep::inline model {

Dataset parse_table_manifest(std::string_view text, std::string_view origin,
                             std::string_view rows_column);

}  // namespace lockstep::inline model

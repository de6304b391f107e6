// The manifests that are tables of names and rows, as programs, people and spreadsheets save them.
#pragma once

#include <string_view>
#include <vector>

#include "sim/datasets/data_files.hpp"

namespace lockstep {

std::vector<DataFile> parse_table_manifest(std::string_view text, std::string_view origin);

}  // namespace lockstep

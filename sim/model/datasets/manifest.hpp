// A manifest lists row counts, so that a job can be checked without its data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/model/datasets/data_files.hpp"

namespace lockstep::inline model {

/// The first line of a CSV manifest begins with this if its count did not finish.
inline constexpr std::string_view kInterruptedMark = "# interrupted";

/// Reads a table of names and rows, WebDataset's sizes.json, MosaicML's index.json, NeMo's tarred
/// manifest or `lockstep count` output. It returns at least one file, in the loader's read order.
Dataset read_manifest(const std::string& path, std::string_view rows_column = "");

/// Parses a manifest from UTF-8 text. Errors begin with `origin`.
Dataset parse_manifest(std::string_view text, std::string_view origin,
                       std::string_view rows_column = "");

}  // namespace lockstep::inline model

// Row counts that were written down earlier, so that a job can be checked without its data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/model/datasets/data_files.hpp"

namespace lockstep::inline model {

/// A table of names and rows, WebDataset's sizes.json, MosaicML's index.json, NeMo's tarred
/// manifest or what `lockstep count` wrote, told apart by content. The files come in the order that
/// their loader reads them, and there is at least one.
Dataset read_manifest(const std::string& path, std::string_view rows_column = "");

/// Likewise from UTF-8 text. Errors begin with `origin`.
Dataset parse_manifest(std::string_view text, std::string_view origin,
                       std::string_view rows_column = "");

}  // namespace lockstep::inline model

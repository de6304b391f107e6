// Row counts that were written down earlier, so that a job can be checked without its data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/datasets/data_files.hpp"

namespace lockstep {

/// A table of names and rows, WebDataset's sizes.json, MosaicML's index.json, NeMo's tarred
/// manifest or what `lockstep count` wrote, told apart by content. The files come in the order that
/// their loader reads them, and there is at least one.
std::vector<DataFile> read_manifest(const std::string& path);

/// Likewise from UTF-8 text. Errors begin with `origin`.
std::vector<DataFile> parse_manifest(std::string_view text, std::string_view origin);

}  // namespace lockstep

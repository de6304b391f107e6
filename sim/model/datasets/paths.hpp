// Expands the arguments of one `--data` flag: paths, lists, brace ranges, folders and globs.
#pragma once

#include <string>
#include <vector>

#include "sim/model/datasets/data_files.hpp"
#include "sim/model/datasets/folders.hpp"

namespace lockstep::inline model {

/// Lists an entry's files. Names keep their written order, and the files of a folder or a glob are
/// sorted by path. Throws an InputError if an argument matches no file.
Listing list_files(const DataEntry& entry, const std::string& folder,
                   const Store& store = local_store());

}  // namespace lockstep::inline model

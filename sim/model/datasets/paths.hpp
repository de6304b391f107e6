// What the words of one `--data` flag mean: paths, lists, brace ranges, folders and globs.
#pragma once

#include <string>
#include <vector>

#include "sim/model/datasets/data_files.hpp"
#include "sim/model/datasets/folders.hpp"

namespace lockstep::inline model {

/// The files of an entry. Names keep the order that they were written in, and the files of a folder
/// or a glob are sorted by path. A word that stands for no file is an InputError.
Listing list_files(const DataEntry& entry, const std::string& folder);

}  // namespace lockstep::inline model

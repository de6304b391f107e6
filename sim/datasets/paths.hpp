// What the words of one `--data` flag mean: paths, lists, brace ranges, folders and globs.
#pragma once

#include <string>
#include <vector>

#include "sim/datasets/data_files.hpp"

namespace lockstep {

/// The files of an entry, sorted by path. A word that stands for no file is an InputError.
std::vector<std::string> list_files(const DataEntry& entry, const std::string& folder);

}  // namespace lockstep

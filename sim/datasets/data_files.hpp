// Turns the paths that a user names into files and their row counts.
#pragma once

#include <cstddef>
#include <lockstep/core/shape.hpp>
#include <string>
#include <vector>

#include "sim/support/progress.hpp"

namespace lockstep {

/// The paths, folders or globs of one `--data` flag, or of one entry of the `data` key.
using DataEntry = std::vector<std::string>;

struct DataFile {
  std::string path;
  Count rows = 0;
  std::size_t entry = 0;  ///< Some readers take all the files of one entry as one source.
};

/// The files of each entry in turn, sorted by path within it. Relative paths start from `folder`,
/// which is empty for the working directory. A file that cannot be counted is an InputError.
std::vector<DataFile> count_data(const std::vector<DataEntry>& entries, const std::string& folder,
                                 const Progress& progress = {});

}  // namespace lockstep

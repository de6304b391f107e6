// Turns the paths that a user names into files and their row counts.
#pragma once

#include <cstddef>
#include <lockstep/core/shape.hpp>
#include <string>
#include <vector>

#include "sim/base/progress.hpp"
#include "sim/model/datasets/read_options.hpp"

namespace lockstep::inline model {

/// The paths, folders or globs of one `--data` flag, or of one entry of the `data` key.
using DataEntry = std::vector<std::string>;

struct DataFile {
  std::string path;
  Count rows = 0;
  std::size_t entry = 0;      ///< Some readers take all the files of one entry as one source.
  bool begins_empty = false;  ///< See FileRows.
};

struct Dataset {
  std::vector<DataFile> files;
  std::vector<std::string> passed_over;  ///< Files beside the data that were skipped as not data.
  std::string rows_column;  ///< The heading of the manifest's column of row counts, if it has one.
};

/// Counts the files of each entry in order. Relative paths start from `folder`, which is empty for
/// the working directory. Throws an InputError if a file cannot be counted.
Dataset count_data(const std::vector<DataEntry>& entries, const std::string& folder,
                   const Progress& progress = {}, const ReadOptions& options = {});

}  // namespace lockstep::inline model

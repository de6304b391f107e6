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
  std::vector<std::string> passed_over;  ///< What lay among the files, and was taken for no data.
  std::string rows_column;  ///< The heading under which a manifest gave the rows, if it has one.
};

/// The files of each entry in turn. Relative paths start from `folder`, which is empty for the
/// working directory. A file that cannot be counted is an InputError.
Dataset count_data(const std::vector<DataEntry>& entries, const std::string& folder,
                   const Progress& progress = {}, const ReadOptions& options = {});

}  // namespace lockstep::inline model

// Turns the paths that a user names into files and their row counts.
#pragma once

#include <atomic>
#include <cstddef>
#include <lockstep/core/shape.hpp>
#include <map>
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
  std::vector<std::string> listed_twice;  ///< Files that the manifest names more than once.
  Count uncounted = 0;                    ///< The files that an interrupt left out.
};

/// Lets a count be interrupted, and go on later without reading the same files again.
struct CountsSoFar {
  struct Counted {
    std::string stamp;  ///< The file's size and time. If they change, it is counted again.
    Count rows = 0;
    bool begins_empty = false;
  };

  const std::atomic<bool>* stop = nullptr;
  bool remembers = false;  ///< Otherwise `files` is left alone.
  std::map<std::string, Counted> files;
  SaveWork save_work;
};

/// Counts the files of each entry in order. Relative paths start from `folder`, which is empty for
/// the working directory. Throws an InputError if a file cannot be counted.
Dataset count_data(const std::vector<DataEntry>& entries, const std::string& folder,
                   const Progress& progress = {}, const ReadOptions& options = {},
                   CountsSoFar* so_far = nullptr);

}  // namespace lockstep::inline model

// Holds a manifest to the files that it lists.
#pragma once

#include <optional>

#include "sim/model/datasets/data_files.hpp"

namespace lockstep::inline model {

struct ManifestChanges {
  struct File {
    std::string path;
    std::optional<Count> listed;
    std::optional<Count> now;
    std::string error;  ///< Why there is no count now.
  };

  Count listed = 0;
  std::vector<File> files;
};

/// Counts each listed file again. A relative path starts from the working directory, or from
/// `folder` if the manifest's files are found there and not here.
ManifestChanges recount(const Dataset& manifest, const std::string& folder,
                        const ReadOptions& options, const Progress& progress);

/// Compares with a new count of the same paths, and so also finds the files that were added.
ManifestChanges compare(const Dataset& manifest, const Dataset& now);

}  // namespace lockstep::inline model

// Finds files in folders and by globs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/model/datasets/store.hpp"

namespace lockstep::inline model {

bool is_glob(std::string_view pattern);

/// The files that a search selected, and the paths that it skipped.
struct Listing {
  std::vector<std::string> files;
  std::vector<std::string> passed_over;
};

/// Whether a search should skip the file or folder of this name.
using SkipName = bool (*)(std::string_view name);

/// Lists every file at any depth, following links, sorted by path.
Listing files_under(const Store& store, const std::string& folder, SkipName skips);

/// Lists, sorted, each file that the pattern matches or that is under a matching folder. `**` is
/// any number of folders. A relative pattern starts at `folder`, which is not a glob. A skipped
/// name matches only if `skips` is true of that part of the pattern too, as for `.*`.
Listing files_matching(const Store& store, const std::string& folder, std::string_view pattern,
                       SkipName skips);

}  // namespace lockstep::inline model

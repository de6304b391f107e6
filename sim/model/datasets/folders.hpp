// Finds files in folders and by globs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline model {

enum class PathKind { missing, folder, file };

/// Follows links. What cannot be examined counts as a file, so that opening it gives the cause.
PathKind path_kind(const std::string& path);

/// An absolute `name` stands alone, as does any name in the empty folder.
std::string join_path(std::string_view folder, std::string_view name);

std::string_view last_name(std::string_view path);

bool is_glob(std::string_view pattern);

/// The paths that a search took, and those that it came upon and left.
struct Listing {
  std::vector<std::string> files;
  std::vector<std::string> passed_over;
};

/// Whether a search is to leave the file or folder of this name.
using SkipName = bool (*)(std::string_view name);

/// Every file at any depth, following links, sorted by path.
Listing files_under(const std::string& folder, SkipName skips);

/// Each file that the pattern matches, or that is under a folder that it matches, once and sorted.
/// `**` is any number of folders. `folder`, where a relative pattern starts, is literal. A name
/// that `skips` holds for is matched only by a pattern that it holds for too.
Listing files_matching(const std::string& folder, std::string_view pattern, SkipName skips);

}  // namespace lockstep::inline model

// Finds files in folders, passing over the markers that Spark, Hive and others leave there.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

enum class PathKind { missing, folder, file };

/// Follows links. What cannot be examined counts as a file, so that opening it gives the cause.
PathKind path_kind(const std::string& path);

/// An absolute `name` stands alone, as does any name in the empty folder.
std::string join_path(std::string_view folder, std::string_view name);

std::string_view last_name(std::string_view path);

/// `_SUCCESS`, `_metadata`, hidden files, checksums and the like.
bool is_marker(std::string_view name);

bool is_glob(std::string_view pattern);

/// Every file at any depth, in no order.
std::vector<std::string> files_under(const std::string& folder);

/// Each file that the pattern matches, or that is under a folder that it matches, once. `**` is any
/// number of folders. `folder`, where a relative pattern starts, is literal.
std::vector<std::string> files_matching(const std::string& folder, std::string_view pattern);

}  // namespace lockstep

// An overlay copies a file or a folder into its layer before it is changed. In a user namespace the
// kernel refuses that for one of another owner or group, though the user may write to it, as in the
// project folders of most clusters. So lockstep makes those copies itself, and runs the job again.
#pragma once

#include <filesystem>
#include <set>
#include <vector>

namespace lockstep::referee {

using Paths = std::set<std::filesystem::path>;

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// What must be in the layer before `changed` can be written, with all below it if `is_whole_tree`.
/// Call this outside the sandbox, where owners are seen as they are.
Paths copies_needed(const std::filesystem::path& changed, bool is_whole_tree,
                    const std::vector<std::filesystem::path>& writable);

/// Copies a file, a link or an empty folder, and gives its owner the rights that the user has to
/// the original. A file that does not fit is left out.
void copy_as_own(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace lockstep::referee

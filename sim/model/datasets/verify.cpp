#include "sim/model/datasets/verify.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "sim/base/error.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/formats.hpp"

namespace lockstep::inline model {

namespace fs = std::filesystem;

namespace {

std::string canonical_name(const std::string& path) {
  return path.find("://") != path.npos ? path : fs::absolute(path).lexically_normal().string();
}

}  // namespace

ManifestChanges recount(const Dataset& manifest, const std::string& folder,
                        const ReadOptions& options, const Progress& progress) {
  const auto found_in = [&](const fs::path& base) {
    std::error_code missing;
    return std::ranges::count_if(manifest.files, [&](const DataFile& file) {
      return fs::exists(base / file.path, missing);
    });
  };
  const fs::path base = found_in(folder) > found_in("") ? folder : "";
  ManifestChanges changes{.listed = std::ssize(manifest.files)};
  Count done = 0;
  for (const DataFile& file : manifest.files) {
    if (file.path.find("://") != file.path.npos)
      bad_input(
          "the manifest lists the URL {}; verify it from Python, with lockstep.count(verify=...)",
          in_quotes(file.path));
    const std::string path = base / file.path;
    require_not_output(path);
    try {
      FileBytes bytes(path);
      const Count rows = count_rows(bytes, path, options).rows;
      if (rows != file.rows) changes.files.push_back({file.path, file.rows, rows});
    } catch (const InputError& error) {
      changes.files.push_back({file.path, file.rows, std::nullopt, error.what()});
    }
    if (progress) progress(++done, changes.listed);
  }
  return changes;
}

ManifestChanges compare(const Dataset& manifest, const Dataset& now) {
  std::map<std::string, Count> counts;
  for (const DataFile& file : now.files) counts[canonical_name(file.path)] = file.rows;
  ManifestChanges changes{.listed = std::ssize(manifest.files)};
  std::set<std::string> listed;
  for (const DataFile& file : manifest.files) {
    const auto found = counts.find(*listed.insert(canonical_name(file.path)).first);
    if (found == counts.end()) {
      changes.files.push_back({file.path, file.rows, std::nullopt, "not found"});
    } else if (found->second != file.rows) {
      changes.files.push_back({file.path, file.rows, found->second});
    }
  }
  for (const DataFile& file : now.files) {
    if (!listed.contains(canonical_name(file.path)))
      changes.files.push_back({file.path, std::nullopt, file.rows});
  }
  return changes;
}

}  // namespace lockstep::inline model

#include "sim/datasets/sidecars.hpp"

#include <algorithm>

#include "sim/datasets/folders.hpp"
#include "sim/datasets/formats.hpp"
#include "sim/support/error.hpp"
#include "sim/support/names.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

constexpr auto kEndings =
    names(".md", ".rst", ".txt", ".pdf", ".html", ".log", ".yaml", ".yml", ".py", ".sh", ".ipynb",
          ".idx", ".index", ".lock", ".md5", ".sha1", ".sha256", ".pbtxt", "_stats.json");

constexpr auto kWholeNames =
    names("readme", "license", "licence", "notice", "md5sums", "sha256sums", "thumbs.db",
          "desktop.ini", "index.json", "sizes.json", "stats.json", "state.json", "schema.json",
          "metadata.json", "dataset_info.json", "dataset_infos.json", "dataset_dict.json");

/// Parquet often has no extension.
DataFormat likely_format(const std::string& path) {
  const DataFormat format = format_by_name(path);
  return format == DataFormat::unknown ? DataFormat::parquet : format;
}

bool is_binary(const std::string& path) {
  const DataFormat format = likely_format(path);
  return format == DataFormat::parquet || format == DataFormat::tar;
}

/// Beside Parquet or tar files, these describe the data. Alone, they may be the data.
bool is_description(const std::string& path) {
  if (is_binary(path)) return false;
  const std::string name = lowercase(last_name(path));
  const auto begins = [&](std::string_view start) { return name.starts_with(start); };
  return format_by_name(name) == DataFormat::json ||
         std::ranges::any_of(names("manifest.", "sizes.", "metadata."), begins);
}

}  // namespace

bool is_sidecar(std::string_view path) {
  const std::string name = lowercase(last_name(path));
  return std::ranges::count(kWholeNames, name) > 0 ||
         std::ranges::any_of(kEndings, [&](std::string_view end) { return name.ends_with(end); });
}

void drop_descriptions(std::vector<std::string>& paths) {
  if (std::ranges::any_of(paths, is_binary)) std::erase_if(paths, is_description);
}

void drop_sidecars(std::vector<std::string>& paths) {
  std::erase_if(
      paths, [](const std::string& path) { return is_sidecar(path) || path.ends_with(".toml"); });
  drop_descriptions(paths);
}

void require_one_format(const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  const std::string& first = *std::ranges::min_element(paths);
  const DataFormat format = likely_format(first);
  const std::string* other = nullptr;
  for (const std::string& path : paths) {
    if (likely_format(path) != format && (other == nullptr || path < *other)) other = &path;
  }
  if (other == nullptr) return;
  bad_input("{} and {} are files of two kinds; pick the data with a glob, such as '*.parquet'",
            in_quotes(first), in_quotes(*other));
}

}  // namespace lockstep

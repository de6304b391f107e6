#include "sim/model/datasets/sidecars.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/names.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/json_lines.hpp"
#include "sim/model/datasets/own_files.hpp"

namespace lockstep::inline model {
namespace {

constexpr auto kNoteEndings =
    names(".md", ".rst", ".txt", ".pdf", ".html", ".log", ".yaml", ".yml", ".py", ".sh", ".ipynb",
          ".idx", ".index", ".lock", ".md5", ".sha1", ".sha256", ".pbtxt");

/// `datasets` never reads the JSON files among these.
constexpr auto kNoteNames = names("readme", "license", "licence", "notice", "md5sums", "sha256sums",
                                  "thumbs.db", "desktop.ini", "config.json", "dataset_info.json",
                                  "dataset_infos.json", "dataset_dict.json");

constexpr auto kNoteOrDataNames =
    names("index.json", "sizes.json", "stats.json", "state.json", "schema.json", "metadata.json");

bool may_be_note(const std::string& path) {
  const std::string name = lowercase(last_name(path));
  return std::ranges::count(kNoteOrDataNames, name) > 0 || name.ends_with("_stats.json") ||
         (name.starts_with('_') && name.ends_with(".json"));
}

/// Returns nothing for one JSON document. A damaged file gives kMaxCount, so it is kept as data.
std::optional<Count> json_rows(const Store& store, const std::string& path) {
  try {
    return count_rows(*store.open(path), path).rows;
  } catch (const JsonDocumentError&) {
    return std::nullopt;
  } catch (const InputError&) {
    return kMaxCount;
  }
}

/// Parquet often has no extension.
DataFormat likely_format(const std::string& path) {
  const DataFormat format = format_by_name(path);
  return format == DataFormat::unknown ? DataFormat::parquet : format;
}

bool is_binary(const std::string& path) { return !is_text(likely_format(path)); }

/// Whether the file is metadata when Parquet or tar files lie beside it. Alone, it may be data.
bool is_description(const std::string& path) {
  if (is_binary(path)) return false;
  const std::string name = lowercase(last_name(path));
  const auto begins = [&](std::string_view start) { return name.starts_with(start); };
  return format_by_name(name) == DataFormat::json ||
         std::ranges::any_of(names("manifest.", "sizes.", "metadata.", "_"), begins);
}

}  // namespace

bool is_marker(std::string_view name) {
  return (name.starts_with('_') && format_by_name(name) == DataFormat::unknown) ||
         name.starts_with('.') || name.ends_with(".crc") || name.ends_with("_$folder$");
}

bool is_note(const Store& store, const std::string& path) {
  const std::string name = lowercase(last_name(path));
  const auto ends = [&](std::string_view end) { return name.ends_with(end); };
  return std::ranges::count(kNoteNames, name) > 0 || std::ranges::any_of(kNoteEndings, ends) ||
         (may_be_note(path) && !json_rows(store, path));
}

void pass_over_own_files(const Store& store, Listing& listing) {
  const auto is_own = [&](const std::string& path) {
    return own_file_kind(path, store) != OwnFile::none ||
           (is_output(path) && std::filesystem::is_empty(path));
  };
  if (&store == &local_store()) return pass_over(listing, is_own);
  // Each look into a remote file is a request, so the first of a numbered series stands for all.
  std::map<std::string, bool> series;
  pass_over(listing, [&](const std::string& path) {
    const auto [entry, is_first] = series.try_emplace(without_digits(last_name(path)));
    if (is_first) entry->second = is_own(path);
    return entry->second && (is_first || is_own(path));
  });
}

void keep_data_of_one_format(const Store& store, Listing& listing) {
  const std::vector<std::string>& files = listing.files;
  pass_over(listing, [&](const std::string& path) {
    return is_note(store, path) || path.ends_with(".toml");
  });
  pass_over_own_files(store, listing);
  if (std::ranges::any_of(files, is_binary)) pass_over(listing, is_description);
  // A one-line JSON document is also valid JSON Lines. Among other formats it counts as metadata.
  const auto is_json = [](const std::string& path) {
    return format_by_name(path) == DataFormat::json;
  };
  if (!std::ranges::all_of(files, is_json)) {
    pass_over(listing, [&](const std::string& path) {
      return may_be_note(path) && json_rows(store, path) <= 1;
    });
  }
  const auto other = std::ranges::adjacent_find(files, std::not_equal_to(), likely_format);
  if (other == files.end()) return;
  bad_input("{} and {} are files of two kinds; pick the data with a glob, such as '*.parquet'",
            in_quotes(other[0]), in_quotes(other[1]));
}

}  // namespace lockstep::inline model

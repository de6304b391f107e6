#include "sim/datasets/paths.hpp"

#include <algorithm>
#include <iterator>

#include "sim/datasets/braces.hpp"
#include "sim/datasets/folders.hpp"
#include "sim/datasets/formats.hpp"
#include "sim/datasets/sidecars.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

constexpr std::string_view kFormats = "Parquet, tar, JSON Lines, CSV or TSV";

/// `s3://`, `dbfs:/` and the like, or WebDataset's `pipe:`.
bool is_remote(std::string_view word) {
  const std::size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return word.starts_with("pipe:") || (end != word.npos && end > 1 && word.substr(end, 2) == ":/");
}

std::vector<std::string> data_among(std::vector<std::string> paths) {
  drop_sidecars(paths);
  require_one_format(paths);
  return paths;
}

class Listing {
 public:
  explicit Listing(const std::string& folder) : folder_(folder) {}

  void add_word(const std::string& word) {
    if (word.find('\0') != word.npos) bad_input("the path {} holds a zero byte", in_quotes(word));
    if (add_existing(word)) return;
    for (const std::string_view part : split_list(word)) {
      if (part.empty()) bad_input("data has an empty path in {}", in_quotes(word));
      if (add_existing(part)) continue;
      if (is_remote(part)) {
        bad_input("{} is a URL, and only local paths are counted; give its rows with --manifest",
                  in_quotes(part));
      }
      expand_braces(part, [this](const std::string& name) {
        if (!add_existing(name)) add_glob(name);
      });
    }
  }

  std::vector<std::string> take() {
    std::ranges::sort(files_);
    return std::move(files_);
  }

 private:
  bool add_existing(std::string_view name) {
    const std::string path = join_path(folder_, name);
    const PathKind kind = name.empty() ? PathKind::missing : path_kind(path);
    if (kind == PathKind::file) add({path});
    if (kind == PathKind::folder && !add(data_among(files_under(path)))) {
      bad_input("{}: the folder holds no data files ({})", printable(path), kFormats);
    }
    return kind != PathKind::missing;
  }

  void add_glob(const std::string& pattern) {
    const std::string shown = printable(join_path(folder_, pattern));
    if (!is_glob(pattern)) bad_input("{}: No such file or directory", shown);
    if (!add(data_among(files_matching(folder_, pattern))))
      bad_input("{}: no data file matches ({})", shown, kFormats);
  }

  bool add(std::vector<std::string> paths) {
    if (files_.size() + paths.size() > kMaxListLength) {
      bad_input("data is over the limit of 10^7 (10000000) sources");
    }
    std::ranges::move(paths, std::back_inserter(files_));
    return !paths.empty();
  }

  const std::string& folder_;
  std::vector<std::string> files_;
};

/// The shell hands over `_SUCCESS` and the README with the rest of `DIR/*`.
bool is_stray(const std::string& word, const std::string& folder) {
  const std::string_view name = last_name(word);
  if (name == "_temporary" || name == "_spark_metadata") return true;
  // Whoever names train.txt takes it for data, and must hear that it cannot be counted.
  if (name.ends_with(".txt") && !is_sidecar(name.substr(0, name.size() - 4))) return false;
  const bool is_bare_marker = is_marker(name) && format_by_name(name) == DataFormat::unknown;
  return (is_bare_marker || is_sidecar(name)) &&
         path_kind(join_path(folder, word)) == PathKind::file;
}

}  // namespace

std::vector<std::string> list_files(const DataEntry& entry, const std::string& folder) {
  if (entry.empty()) bad_input("data has an entry with no paths");
  DataEntry words = entry;
  const bool had_strays =
      std::erase_if(words, [&](const std::string& word) { return is_stray(word, folder); }) > 0;
  Listing listing(folder);
  for (const std::string& word : words.empty() ? entry : words) listing.add_word(word);
  std::vector<std::string> files = listing.take();
  if (!had_strays || words.empty()) return files;
  // Nobody chose these files one by one, so they are judged as a folder's are.
  drop_descriptions(files);
  require_one_format(files);
  return files;
}

}  // namespace lockstep

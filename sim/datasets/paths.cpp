#include "sim/datasets/paths.hpp"

#include <algorithm>
#include <iterator>

#include "sim/datasets/braces.hpp"
#include "sim/datasets/folders.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

class Listing {
 public:
  explicit Listing(const std::string& folder) : folder_(folder) {}

  void add_word(const std::string& word) {
    if (word.find('\0') != word.npos) bad_input("the path {} holds a zero byte", in_quotes(word));
    if (add_existing(word)) return;
    for (const std::string_view part : split_list(word)) {
      if (part.empty()) bad_input("data has an empty path in {}", in_quotes(word));
      if (add_existing(part)) continue;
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
    const PathKind kind = name.empty() ? PathKind::kMissing : path_kind(path);
    if (kind == PathKind::kFile) add({path});
    if (kind == PathKind::kFolder && !add(files_under(path))) {
      bad_input("{}: the folder holds no data files", printable(path));
    }
    return kind != PathKind::kMissing;
  }

  void add_glob(const std::string& pattern) {
    const std::string shown = printable(join_path(folder_, pattern));
    if (!is_glob(pattern)) bad_input("{}: No such file or directory", shown);
    if (!add(files_matching(folder_, pattern))) bad_input("{}: no data file matches", shown);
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

/// The shell hands over `_SUCCESS` and `_metadata` with the rest of `DIR/*`.
bool is_stray_marker(std::string_view word) {
  const std::string_view name = last_name(word);
  return name.ends_with(".crc") || (name.starts_with('_') && name.find('.') == name.npos);
}

}  // namespace

std::vector<std::string> list_files(const DataEntry& entry, const std::string& folder) {
  if (entry.empty()) bad_input("data has an entry with no paths");
  const bool names_data = !std::ranges::all_of(entry, is_stray_marker);
  Listing listing(folder);
  for (const std::string& word : entry) {
    if (!names_data || !is_stray_marker(word)) listing.add_word(word);
  }
  return listing.take();
}

}  // namespace lockstep

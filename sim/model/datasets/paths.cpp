#include "sim/model/datasets/paths.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/value.hpp"
#include "sim/model/datasets/braces.hpp"
#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/folders.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/sidecars.hpp"

namespace lockstep::inline model {
namespace {

constexpr std::string_view kFormats = "Parquet, tar, JSON Lines, CSV or TSV";

/// Whether the path begins with `s3://`, `dbfs:/` or the like, or with WebDataset's `pipe:`.
bool is_remote(std::string_view word) {
  const std::size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+");
  return word.starts_with("pipe:") || (end != word.npos && end > 1 && word.substr(end, 2) == ":/");
}

/// Only a Delta Lake table's log says which files are live, and not every loader reads the log.
void refuse_delta_table(const Listing& found) {
  for (const std::string& path : found.passed_over) {
    if (last_name(path) != "_delta_log") continue;
    bad_input(
        "{} marks a Delta Lake table, whose folder keeps files that the table has dropped. Give "
        "the live files with --manifest; or, if the loader reads every file, a glob such as "
        "'**/*.parquet'",
        printable(path));
  }
}

/// In a folder that `save_to_disk` wrote, only its state.json tells the data from the caches of
/// `map`.
void keep_saved_dataset(const Store& store, const std::string& folder, Listing& found) {
  const auto is_arrow = [](const std::string& path) { return path.ends_with(".arrow"); };
  if (std::ranges::none_of(found.files, is_arrow)) return;
  Value notes;
  const auto list_in = [&](std::string_view name, std::string_view key) -> const Array* {
    const std::string path = join_path(folder, name);
    if (std::ranges::count(found.files, path) == 0) return nullptr;
    const std::unique_ptr<Bytes> file = store.open(path);
    std::string text;
    for (PlainStream pieces(*file); !pieces.peek().empty() && text.size() < kMaxFileBytes;)
      text += pieces.read();
    notes = parse_json(text, printable(path));
    const Value* list = notes.find(key);
    return list != nullptr ? list->as_array() : nullptr;
  };
  if (const Array* splits = list_in("dataset_dict.json", "splits")) {
    std::vector<std::string> names;
    for (const Value& split : *splits) names.push_back(printable(text_of(split, "a split")));
    bad_input("{} holds the splits {}: name the folder of one", printable(folder),
              fmt::join(names, ", "));
  }
  const Array* saved = list_in("state.json", "_data_files");
  if (saved == nullptr) return;
  found.files.clear();
  for (const Value& file : *saved) {
    const Value* name = file.find("filename");
    found.files.push_back(join_path(folder, text_of(name ? *name : file, "state.json: filename")));
  }
}

class EntryReader {
 public:
  EntryReader(const Store& store, const std::string& folder) : store_(store), folder_(folder) {}

  void add_word(const std::string& word) {
    if (word.find('\0') != word.npos) bad_input("the path {} holds a zero byte", in_quotes(word));
    if (add_existing(word)) return;
    for (const std::string_view part : split_list(word)) {
      if (part.empty()) bad_input("data has an empty path in {}", in_quotes(word));
      if (add_existing(part)) continue;
      if (is_remote(part)) {
        bad_input(
            "{} is a URL, and the program counts only local paths. In Python, lockstep.count(URL, "
            "out='rows.csv') writes a manifest for --manifest",
            in_quotes(part));
      }
      expand_braces(part, [this](const std::string& name) {
        if (!add_existing(name)) add_glob(name);
      });
    }
  }

  Listing listing;

 private:
  bool add_existing(std::string_view name) {
    const std::string path = join_path(folder_, name);
    const PathKind kind = name.empty() ? PathKind::missing : store_.kind(path);
    if (kind == PathKind::file) add({.files = {path}});
    if (kind == PathKind::folder) {
      Listing found = files_under(store_, path, is_marker);
      refuse_delta_table(found);
      keep_saved_dataset(store_, path, found);
      add_found(std::move(found), printable(path) + ": the folder holds no data files");
    }
    return kind != PathKind::missing;
  }

  void add_glob(const std::string& pattern) {
    const std::string shown = printable(join_path(folder_, pattern));
    if (!is_glob(pattern)) bad_input("{}: No such file or directory", shown);
    add_found(files_matching(store_, folder_, pattern, is_marker),
              shown + ": no data file matches");
  }

  void add_found(Listing found, const std::string& if_none) {
    keep_data_of_one_format(store_, found);
    if (found.files.empty()) bad_input("{} ({})", if_none, kFormats);
    add(std::move(found));
  }

  void add(Listing found) {
    if (listing.files.size() + found.files.size() > kMaxListLength) {
      bad_input("data is over the limit of 10^7 (10000000) sources");
    }
    std::ranges::move(found.files, std::back_inserter(listing.files));
    std::ranges::move(found.passed_over, std::back_inserter(listing.passed_over));
  }

  const Store& store_;
  const std::string& folder_;
};

/// Whether the path is a non-data file, such as `_SUCCESS`, that the shell's `DIR/*` would include.
bool is_stray(const Store& store, const std::string& path) {
  const std::string_view name = last_name(path);
  if (name == "_temporary" || name == "_spark_metadata") return true;
  if (store.kind(path) != PathKind::file) return false;
  // A user who names train.txt means it as data, and must be told that it cannot be counted.
  if (name.ends_with(".txt")) return is_note(store, path.substr(0, path.size() - 4));
  return (is_marker(name) && format_by_name(name) == DataFormat::unknown) || is_note(store, path);
}

}  // namespace

Listing list_files(const DataEntry& entry, const std::string& folder, const Store& store) {
  if (entry.empty()) bad_input("data has an entry with no paths");
  Listing words{.files = entry};
  pass_over(words,
            [&](const std::string& word) { return is_stray(store, join_path(folder, word)); });
  if (words.files.empty()) words = {.files = entry};
  EntryReader reader(store, folder);
  for (const std::string& word : words.files) reader.add_word(word);
  Listing& listing = reader.listing;
  // Stray files suggest that the shell expanded a glob, so the list is filtered like a folder.
  words.passed_over.empty() ? pass_over_own_files(store, listing)
                            : keep_data_of_one_format(store, listing);
  if (listing.files.empty()) {
    bad_input("{} is no data; a manifest goes after --manifest",
              printable(listing.passed_over.back()));
  }
  for (const std::string& word : words.passed_over)
    listing.passed_over.push_back(join_path(folder, word));
  return std::move(listing);
}

}  // namespace lockstep::inline model

#include "sim/explain/input/input_files.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/model/datasets/braces.hpp"
#include "sim/model/datasets/folders.hpp"

namespace lockstep::explain {
namespace {

/// Source code quotes the messages of logs. Dumps go to `.cache` by default, so that is searched.
bool is_never_log(std::string_view name) {
  return (name.starts_with('.') && name != ".cache") || name == "site-packages" ||
         name == "__pycache__" || name.ends_with(".py") || name.ends_with(".ipynb") ||
         name.ends_with(".md") || name.ends_with(".html");
}

}  // namespace

std::vector<InputFile> list_input(const std::vector<std::string>& words) {
  std::vector<InputFile> files;
  std::set<std::filesystem::path> seen;
  const auto add = [&](const std::string& path, bool was_named) {
    std::error_code unresolved;
    const std::filesystem::path real = std::filesystem::canonical(path, unresolved);
    if (seen.insert(unresolved ? std::filesystem::path(path) : real).second)
      files.push_back({path, was_named});
  };
  const auto add_word = [&](const std::string& word) {
    const PathKind kind = word == "-" ? PathKind::file : path_kind(word);
    if (kind == PathKind::file) return add(word, true);
    if (kind == PathKind::missing && !is_glob(word))
      bad_input("{}: No such file or directory", printable(word));
    const Listing found = kind == PathKind::folder
                              ? files_under(local_store(), word, is_never_log)
                              : files_matching(local_store(), "", word, is_never_log);
    if (found.files.empty()) bad_input("{}: there is no log or dump there", printable(word));
    for (const std::string& path : found.files) add(path, false);
  };
  for (const std::string& word : words) {
    if (word.empty() || word.find('\0') != word.npos) bad_input("{} is no path", in_quotes(word));
    path_kind(word) == PathKind::missing ? expand_braces(word, add_word) : add_word(word);
  }
  return files;
}

void mark_damaged_dumps(std::vector<InputFile>& files) {
  std::set<std::string> names;
  for (const InputFile& file : files) {
    if (file.kind == InputFile::Kind::dump) names.insert(without_digits(file.path));
  }
  for (InputFile& file : files) {
    if (file.kind == InputFile::Kind::dump || !file.problem.empty() ||
        !names.contains(without_digits(file.path)))
      continue;
    file.kind = InputFile::Kind::other;
    file.problem = "it is named like the other dumps, but is empty or does not begin like one";
  }
}

}  // namespace lockstep::explain

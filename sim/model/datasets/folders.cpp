#include "sim/model/datasets/folders.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/value.hpp"

namespace lockstep::inline model {
namespace {

class Search {
 public:
  using Parts = std::span<const std::string_view>;

  Search(const Store& store, SkipName skips) : store_(store), skips_(skips) {}

  /// Adds the files below `path` that `parts` match. Empty `parts` match every file.
  void match(const std::string& path, bool is_folder, Parts parts) {
    if (!is_folder) {
      if (parts.empty()) add(path);
    } else if (parts.empty() || parts[0] == "**") {
      descend(path, parts);
    } else if (const std::string literal = join_path(path, parts[0]);
               store_.kind(literal) != PathKind::missing) {
      match(literal, store_.kind(literal) == PathKind::folder, parts.subspan(1));
    } else if (is_glob(parts[0])) {
      const std::string pattern(parts[0]);
      for (const Child& child : store_.children(path)) {
        if (fnmatch(pattern.c_str(), child.name.c_str(), 0) != 0) continue;
        visit(path, child, parts.subspan(1), !skips_(pattern));
      }
    }
  }

  Listing take() {
    for (std::vector<std::string>* paths : {&found_.files, &found_.passed_over}) {
      std::ranges::sort(*paths);
      paths->erase(std::unique(paths->begin(), paths->end()), paths->end());
    }
    return std::move(found_);
  }

 private:
  using Child = Store::Child;

  void visit(const std::string& folder, const Child& child, Parts parts, bool may_skip) {
    const std::string path = join_path(folder, child.name);
    if (!may_skip || !skips_(child.name)) return match(path, child.is_folder, parts);
    if (child.is_folder || parts.empty()) found_.passed_over.push_back(path);
  }

  void descend(const std::string& folder, Parts parts) {
    const std::optional<Store::Identity> identity = store_.identity(folder);
    if (identity && std::ranges::count(ancestors_, identity) > 0) return;
    if (parts.size() == 1) parts = {};
    if (!parts.empty()) match(folder, true, parts.subspan(1));
    ancestors_.push_back(identity);
    for (const Child& child : store_.children(folder)) visit(folder, child, parts, true);
    ancestors_.pop_back();
  }

  void add(const std::string& path) {
    if (found_.files.size() == kMaxListLength) {
      bad_input("{}: over the limit of 10^7 (10000000) sources", printable(path));
    }
    found_.files.push_back(path);
  }

  const Store& store_;
  SkipName skips_;
  std::vector<std::optional<Store::Identity>> ancestors_;  ///< A link to one of these would loop.
  Listing found_;
};

}  // namespace

bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[") != pattern.npos; }

Listing files_under(const Store& store, const std::string& folder, SkipName skips) {
  Search search(store, skips);
  search.match(folder, true, {});
  return search.take();
}

Listing files_matching(const Store& store, const std::string& folder, std::string_view pattern,
                       SkipName skips) {
  std::vector<std::string_view> parts = split(pattern, '/');
  std::erase(parts, "");
  const auto both_any = [](std::string_view a, std::string_view b) { return a == "**" && a == b; };
  parts.erase(std::unique(parts.begin(), parts.end(), both_any), parts.end());
  // A final slash asks for folders only.
  if (pattern.ends_with('/') && !parts.empty() && parts.back() != "**") parts.emplace_back("**");
  Search search(store, skips);
  search.match(pattern.starts_with('/') ? "/" : folder, true, parts);
  return search.take();
}

}  // namespace lockstep::inline model

#include "sim/model/datasets/folders.hpp"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <span>
#include <system_error>
#include <utility>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/base/value.hpp"

namespace lockstep::inline model {
namespace {

struct Child {
  std::string name;
  bool is_folder = false;
};

const char* system_path(const std::string& folder) { return folder.empty() ? "." : folder.c_str(); }

/// Uses readdir, which reports most entries' types without a stat call for each.
std::vector<Child> children_of(const std::string& folder) {
  const auto fail = [&] {
    bad_input("{}: {}", printable(system_path(folder)), std::generic_category().message(errno));
  };
  const auto close = [](DIR* stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(system_path(folder)));
  if (!stream) fail();
  std::vector<Child> children;
  for (errno = 0; const dirent* child = readdir(stream.get()); errno = 0) {
    const std::string_view name = child->d_name;
    if (name == "." || name == "..") continue;
    const bool must_ask = child->d_type == DT_LNK || child->d_type == DT_UNKNOWN;
    children.push_back(
        {std::string(name), must_ask ? path_kind(join_path(folder, name)) == PathKind::folder
                                     : child->d_type == DT_DIR});
  }
  if (errno != 0) fail();
  return children;
}

class Search {
 public:
  using Parts = std::span<const std::string_view>;

  explicit Search(SkipName skips) : skips_(skips) {}

  /// Adds the files below `path` that `parts` match. Empty `parts` match every file.
  void match(const std::string& path, bool is_folder, Parts parts) {
    if (!is_folder) {
      if (parts.empty()) add(path);
    } else if (parts.empty() || parts[0] == "**") {
      descend(path, parts);
    } else if (const std::string literal = join_path(path, parts[0]);
               path_kind(literal) != PathKind::missing) {
      match(literal, path_kind(literal) == PathKind::folder, parts.subspan(1));
    } else if (is_glob(parts[0])) {
      const std::string pattern(parts[0]);
      for (const Child& child : children_of(path)) {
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
  using Identity = std::pair<dev_t, ino_t>;

  void visit(const std::string& folder, const Child& child, Parts parts, bool may_skip) {
    const std::string path = join_path(folder, child.name);
    if (!may_skip || !skips_(child.name)) return match(path, child.is_folder, parts);
    if (child.is_folder || parts.empty()) found_.passed_over.push_back(path);
  }

  void descend(const std::string& folder, Parts parts) {
    struct stat status {};
    stat(system_path(folder), &status);
    const Identity identity{status.st_dev, status.st_ino};
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) return;
    if (parts.size() == 1) parts = {};
    if (!parts.empty()) match(folder, true, parts.subspan(1));
    ancestors_.push_back(identity);
    for (const Child& child : children_of(folder)) visit(folder, child, parts, true);
    ancestors_.pop_back();
  }

  void add(const std::string& path) {
    if (found_.files.size() == kMaxListLength) {
      bad_input("{}: over the limit of 10^7 (10000000) sources", printable(path));
    }
    found_.files.push_back(path);
  }

  SkipName skips_;
  std::vector<Identity> ancestors_;  ///< A link back to one of these would loop.
  Listing found_;
};

}  // namespace

PathKind path_kind(const std::string& path) {
  struct stat status {};
  if (stat(system_path(path), &status) == 0) {
    return S_ISDIR(status.st_mode) ? PathKind::folder : PathKind::file;
  }
  const bool missing = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
  return missing ? PathKind::missing : PathKind::file;
}

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[") != pattern.npos; }

Listing files_under(const std::string& folder, SkipName skips) {
  Search search(skips);
  search.match(folder, true, {});
  return search.take();
}

Listing files_matching(const std::string& folder, std::string_view pattern, SkipName skips) {
  std::vector<std::string_view> parts = split(pattern, '/');
  std::erase(parts, "");
  const auto both_any = [](std::string_view a, std::string_view b) { return a == "**" && a == b; };
  parts.erase(std::unique(parts.begin(), parts.end(), both_any), parts.end());
  // A final slash asks for folders only.
  if (pattern.ends_with('/') && !parts.empty() && parts.back() != "**") parts.emplace_back("**");
  Search search(skips);
  search.match(pattern.starts_with('/') ? "/" : folder, true, parts);
  return search.take();
}

}  // namespace lockstep::inline model

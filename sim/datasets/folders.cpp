#include "sim/datasets/folders.hpp"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <span>
#include <system_error>
#include <utility>

#include "sim/support/error.hpp"
#include "sim/support/text.hpp"
#include "sim/support/value.hpp"

namespace lockstep {
namespace {

struct Child {
  std::string name;
  bool is_folder = false;
};

const char* system_path(const std::string& folder) { return folder.empty() ? "." : folder.c_str(); }

/// By readdir, which tells most children's kinds without a system call for each.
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

/// A marker is matched only by a pattern that spells out what makes it one.
bool matches(const std::string& pattern, const std::string& name) {
  if (is_marker(name) && !is_marker(pattern)) return false;
  return name == pattern || fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

class Search {
 public:
  using Parts = std::span<const std::string_view>;

  /// Adds what `parts` match below `path`. With no parts left, that is all that it holds.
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
        if (!matches(pattern, child.name)) continue;
        match(join_path(path, child.name), child.is_folder, parts.subspan(1));
      }
    }
  }

  std::vector<std::string> take() { return std::move(files_); }

 private:
  using Identity = std::pair<dev_t, ino_t>;

  void descend(const std::string& folder, Parts parts) {
    struct stat status {};
    stat(system_path(folder), &status);
    const Identity identity{status.st_dev, status.st_ino};
    if (std::ranges::find(ancestors_, identity) != ancestors_.end()) return;
    if (parts.size() == 1) parts = {};
    if (!parts.empty()) match(folder, true, parts.subspan(1));
    ancestors_.push_back(identity);
    for (const Child& child : children_of(folder)) {
      if (!is_marker(child.name)) match(join_path(folder, child.name), child.is_folder, parts);
    }
    ancestors_.pop_back();
  }

  void add(const std::string& path) {
    if (files_.size() == kMaxListLength) {
      bad_input("{}: over the limit of 10^7 (10000000) sources", printable(path));
    }
    files_.push_back(path);
  }

  std::vector<Identity> ancestors_;  ///< A link back to one of these would loop.
  std::vector<std::string> files_;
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

bool is_marker(std::string_view name) {
  return name.starts_with('_') || name.starts_with('.') || name.ends_with(".crc") ||
         name.ends_with("_$folder$");
}

bool is_glob(std::string_view pattern) { return pattern.find_first_of("*?[") != pattern.npos; }

std::vector<std::string> files_under(const std::string& folder) {
  Search search;
  search.match(folder, true, {});
  return search.take();
}

std::vector<std::string> files_matching(const std::string& folder, std::string_view pattern) {
  std::vector<std::string_view> parts = split(pattern, '/');
  std::erase(parts, "");
  const auto both_any = [](std::string_view a, std::string_view b) { return a == "**" && a == b; };
  parts.erase(std::unique(parts.begin(), parts.end(), both_any), parts.end());
  // A final slash asks for folders only.
  if (pattern.ends_with('/') && !parts.empty() && parts.back() != "**") parts.emplace_back("**");
  Search search;
  search.match(pattern.starts_with('/') ? "/" : folder, true, parts);
  std::vector<std::string> files = search.take();
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

}  // namespace lockstep

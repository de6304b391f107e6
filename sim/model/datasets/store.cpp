#include "sim/model/datasets/store.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline model {
namespace {

const char* system_path(const std::string& folder) { return folder.empty() ? "." : folder.c_str(); }

class LocalStore final : public Store {
 public:
  PathKind kind(const std::string& path) const override {
    struct stat status {};
    if (stat(system_path(path), &status) == 0)
      return S_ISDIR(status.st_mode) ? PathKind::folder : PathKind::file;
    const bool missing = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
    return missing ? PathKind::missing : PathKind::file;
  }

  /// Uses readdir, which reports most entries' types without a stat call for each.
  std::vector<Child> children(const std::string& folder) const override {
    const auto fail = [&] {
      bad_input("{}: {}", printable(system_path(folder)), std::generic_category().message(errno));
    };
    const auto close = [](DIR* stream) { closedir(stream); };
    const std::unique_ptr<DIR, decltype(close)> stream(opendir(system_path(folder)));
    if (!stream) fail();
    std::vector<Child> found;
    for (errno = 0; const dirent* child = readdir(stream.get()); errno = 0) {
      const std::string_view name = child->d_name;
      if (name == "." || name == "..") continue;
      const bool must_ask = child->d_type == DT_LNK || child->d_type == DT_UNKNOWN;
      found.push_back({std::string(name), must_ask
                                              ? kind(join_path(folder, name)) == PathKind::folder
                                              : child->d_type == DT_DIR});
    }
    if (errno != 0) fail();
    return found;
  }

  std::unique_ptr<Bytes> open(const std::string& path) const override {
    return std::make_unique<FileBytes>(path);
  }

  std::optional<Identity> identity(const std::string& folder) const override {
    struct stat status {};
    stat(system_path(folder), &status);
    return Identity{status.st_dev, status.st_ino};
  }
};

}  // namespace

const Store& local_store() {
  static const LocalStore store;
  return store;
}

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(name);
}

std::string_view last_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace lockstep::inline model

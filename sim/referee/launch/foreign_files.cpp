#include "sim/referee/launch/foreign_files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

/// How a file's owner or group appears to a process whose user namespace does not know it.
constexpr unsigned kUnmappedId = 65534;

bool is_foreign(const fs::path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return false;
  if (geteuid() == 0) return status.st_uid == kUnmappedId || status.st_gid == kUnmappedId;
  return status.st_uid != geteuid() || status.st_gid != getegid();
}

}  // namespace

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

Paths copies_needed(const fs::path& changed, bool is_whole_tree,
                    const std::vector<fs::path>& writable) {
  std::error_code error;
  const fs::path path = fs::weakly_canonical(changed, error);
  const auto root =
      std::ranges::find_if(writable, [&](const fs::path& each) { return is_within(path, each); });
  if (root == writable.end()) return {};
  Paths needed;
  const auto add_if_foreign = [&](fs::path part) {
    if (!is_foreign(part)) return;
    for (; part != *root; part = part.parent_path()) needed.insert(part);
  };
  for (fs::path part = path; part != *root; part = part.parent_path()) add_if_foreign(part);
  if (!is_whole_tree) return needed;
  for (fs::recursive_directory_iterator entry(path, error), end; entry != end;
       entry.increment(error))
    add_if_foreign(entry->path());
  return needed;
}

void copy_as_own(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::is_symlink(from, error)) return fs::copy_symlink(from, to, error);
  if (fs::is_directory(from, error)) {
    fs::create_directory(to, error);
  } else if (fs::file_size(from, error) > fs::space(to.parent_path(), error).available / 2 ||
             !fs::copy_file(from, to, error)) {
    fs::remove(to, error);
    return;
  }
  fs::last_write_time(to, fs::last_write_time(from, error), error);
  const auto bit_if = [&](int right, mode_t bit) {
    // Here the original is on a read-only mount, which is reported only if the user has the right.
    return access(from.c_str(), right) == 0 || errno == EROFS ? bit : 0;
  };
  chmod(to.c_str(), bit_if(R_OK, S_IRUSR) | bit_if(W_OK, S_IWUSR) | bit_if(X_OK, S_IXUSR));
}

}  // namespace lockstep::referee

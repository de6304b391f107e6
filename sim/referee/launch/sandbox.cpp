#include "sim/referee/launch/sandbox.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

#include "sim/referee/launch/namespaces.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestCopy = std::uintmax_t{16} << 20;

Descriptor refer_to(const fs::path& path) {
  return Descriptor(checked(open(path.c_str(), O_PATH | O_CLOEXEC), path.native()));
}

/// Landlock keeps a process from writing outside some folders. Before its version 2, it also
/// refuses every move from one folder to another.
long landlock_version() {
  constexpr long kCreateRuleset = 444;
  constexpr unsigned kAskVersion = 1;
  return syscall(kCreateRuleset, nullptr, 0, kAskVersion);
}

/// Whether this is root in the system's own user namespace, which maps every id.
bool is_privileged() {
  std::uint64_t inside = 0;
  std::uint64_t outside = 0;
  std::uint64_t ids = 0;
  std::ifstream("/proc/self/uid_map") >> inside >> outside >> ids;
  return geteuid() == 0 && ids == UINT32_MAX;
}

/// Leaves a list of paths for the probe.
void write_paths(const fs::path& file, const std::vector<fs::path>& paths) {
  std::ofstream stream(file);
  for (const fs::path& path : paths) stream << path.native() << '\0';
}

std::vector<fs::path> mount_points() {
  std::vector<fs::path> points;
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "r"), endmntent);
  checked(table ? 0 : -1, "/proc/self/mounts");
  while (const mntent* entry = getmntent(table.get())) points.emplace_back(entry->mnt_dir);
  return points;
}

void bind_mount(const fs::path& from, const fs::path& to, unsigned long flags = 0) {
  checked(mount(from.c_str(), to.c_str(), nullptr, MS_BIND | flags, nullptr), to.native());
  // This lies below a writable folder, so a disk that was mounted here later would be writable too.
  checked(mount(nullptr, to.c_str(), nullptr, MS_REC | MS_PRIVATE, nullptr), to.native());
}

/// The wheels are built for a glibc that is older than mount_setattr, so its terms are spelled out.
void set_read_only(const fs::path& path, bool on, bool with_mounts_below = false) {
  constexpr long kMountSetattr = 442;
  constexpr unsigned kRecursive = 0x8000;
  constexpr std::uint64_t kReadOnly = 1;
  struct {
    std::uint64_t set, clear, propagation, user_namespace;
  } change{};
  (on ? change.set : change.clear) = kReadOnly;
  checked(static_cast<int>(syscall(kMountSetattr, AT_FDCWD, path.c_str(),
                                   with_mounts_below ? kRecursive : 0, &change, sizeof change)),
          "mount_setattr");
}

/// Copies a folder's links and small files. Returns the names of the rest, which are left empty.
std::vector<fs::path> copy_outline(const fs::path& from, const fs::path& to) {
  std::vector<fs::path> left;
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path name = entry.path().filename();
    std::error_code unreadable;
    if (entry.is_symlink() || (entry.is_regular_file() && entry.file_size() <= kLargestCopy)) {
      fs::copy(entry, to / name, fs::copy_options::copy_symlinks, unreadable);
    } else if (entry.is_directory(unreadable)) {
      fs::create_directory(to / left.emplace_back(name));
    } else if (entry.is_regular_file(unreadable)) {
      std::ofstream(to / left.emplace_back(name)).close();
    }
  }
  return left;
}

}  // namespace

std::vector<fs::path> writable_folders(const ScriptJob& job, const fs::path& session) {
  std::vector<fs::path> wanted{job.folder.empty() ? "." : job.folder, session.parent_path(), "/tmp",
                               "/var/tmp", "/dev/shm"};
  if (const char* home = std::getenv("HOME")) wanted.emplace_back(home);
  wanted.insert(wanted.end(), job.scratch.begin(), job.scratch.end());
  Paths folders;
  for (const fs::path& path : wanted) {
    std::error_code missing;
    if (fs::is_directory(path, missing)) folders.insert(fs::canonical(path));
  }
  std::vector<fs::path> roots;
  for (const fs::path& folder : folders) {
    // A mount on the root would be seen by no process, so the root stays read-only.
    if (folder != "/" && (roots.empty() || !is_within(folder, roots.back())))
      roots.push_back(folder);
  }
  return roots;
}

void confine_to(const fs::path& session) {
  checked(landlock_version(), "Landlock");
  write_paths(session / "writable", {session});
}

Sandbox::Sandbox(fs::path session, std::vector<fs::path> writable, bool network)
    : session_(std::move(session)), roots_(std::move(writable)) {
  enter_namespaces(network);
  // A disk that autofs mounts later arrives writable, so it is let in only if Landlock can guard
  // it.
  const bool takes_later_mounts = landlock_version() >= 2;
  checked(
      mount(nullptr, "/", nullptr, MS_REC | (takes_later_mounts ? MS_SLAVE : MS_PRIVATE), nullptr),
      "keeping mounts apart");
  if (takes_later_mounts) write_paths(session_ / "writable", roots_);
  // A container that hides parts of /proc forbids a new one. The old one has the outer process ids.
  mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr);
  mounts_ = mount_points();
  write_paths(session_ / "mounts", mounts_);
  bind_mount(session_, session_);
  set_read_only("/", true, /*with_mounts_below=*/true);
  set_read_only("/proc", false);
  set_read_only(session_, false);
  session_folder_ = refer_to(session_);
  fs::create_directory(session_ / "layer");
  renew_layer();
}

void Sandbox::renew_layer() {
  const fs::path layer = session_ / "layer";
  if (layer_.number() >= 0) {
    for (const fs::path& root : roots_) checked(umount2(root.c_str(), MNT_DETACH), root.native());
    checked(umount2(layer.c_str(), MNT_DETACH), layer.native());
  }
  checked(mount("tmpfs", layer.c_str(), "tmpfs", 0, "mode=700"), "mounting a tmpfs");
  layer_ = refer_to(layer);
  covered_.clear();
  for (const fs::path& root : roots_) {
    cover(root, refer_to(root));
    if (is_within(session_, root)) bind_mount(session_folder_.path(), session_);
  }
}

void Sandbox::cover(const fs::path& folder, const Descriptor& original) {
  const std::string parts = fmt::format("{}/{}", layer_.path(), covered_.size());
  const bool is_root = std::ranges::count(roots_, folder) > 0;
  covered_.push_back(folder);
  for (const char* part : {"", "-work", "-outline"}) fs::create_directory(parts + part);

  // An overlay does not show the mounts below its folder. It is then laid over an outline of the
  // folder, and each part of the outline is covered in turn.
  const bool holds_mounts = std::ranges::any_of(
      mounts_, [&](const fs::path& point) { return point != folder && is_within(point, folder); });
  std::vector<fs::path> left;
  if (holds_mounts) left = copy_outline(original.path(), parts + "-outline");
  for (const fs::path& path : copies_) {
    if (holds_mounts || path == folder || !is_within(path, folder)) continue;
    const fs::path inner = path.lexically_relative(folder);
    copy_as_own(original.path() / inner, parts / inner);
  }
  const auto lay = [&](std::string_view features) {
    const std::string options =
        fmt::format("{0},lowerdir={1},upperdir={2},workdir={2}-work", features,
                    holds_mounts ? parts + "-outline" : original.path(), parts);
    return mount("overlay", folder.c_str(), "overlay", 0, options.c_str()) == 0;
  };
  // Only a privileged user's overlay can rename a folder. The probe does that for the others.
  if (!(is_privileged() && lay("redirect_dir=on")) && !lay("userxattr")) {
    if (is_root) checked(-1, fmt::format("mounting an overlay on {}", folder.native()));
    return bind_mount(original.path(), folder, MS_REC);  // It stays read-only.
  }
  for (const fs::path& name : left) {
    const fs::path inner = original.path() / name;
    if (!fs::is_directory(inner) || access(inner.c_str(), R_OK | X_OK) != 0) {
      bind_mount(inner, folder / name, MS_REC);
    } else if (folder / name != session_) {
      cover(folder / name, refer_to(inner));
    }
  }
}

std::vector<std::string> Sandbox::written(std::size_t most) const {
  std::vector<std::string> files;
  for (std::size_t index = 0; index < covered_.size(); ++index) {
    const fs::path upper = fmt::format("{}/{}", layer_.path(), index);
    for (fs::recursive_directory_iterator entry(upper), end; entry != end; ++entry) {
      const std::string name = entry->path().filename();
      if (name == "__pycache__" || name.starts_with("pymp-")) entry.disable_recursion_pending();
      if (entry->is_symlink() || !entry->is_regular_file() || covered_[index] == "/dev/shm")
        continue;
      if (files.size() == most) return files;
      files.push_back(covered_[index] / entry->path().lexically_relative(upper));
    }
  }
  return files;
}

}  // namespace lockstep::referee

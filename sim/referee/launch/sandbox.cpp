#include "sim/referee/launch/sandbox.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <memory>

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestCopy = std::uintmax_t{16} << 20;

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(path, folder).in2 == folder.end();
}

Descriptor refer_to(const fs::path& path) {
  return Descriptor(checked(open(path.c_str(), O_PATH | O_CLOEXEC), path.native()));
}

void write_setting(const char* path, const std::string& text) {
  const Descriptor file(checked(open(path, O_WRONLY | O_CLOEXEC), path));
  checked(write(file.number(), text.data(), text.size()), path);
}

/// A privileged user goes without a user namespace, in which other users' files would be closed.
void enter_namespaces(bool network) {
  const int kinds = CLONE_NEWNS | (network ? 0 : CLONE_NEWNET);
  if (unshare(kinds) == 0) return;
  const uid_t user = geteuid();
  const gid_t group = getegid();
  checked(unshare(kinds | CLONE_NEWUSER), "unshare");
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", user));
  write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", group));
}

void start_loopback() {
  const Descriptor any(checked(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket"));
  ifreq request{.ifr_ifrn = {"lo"}};
  request.ifr_flags = IFF_UP | IFF_RUNNING;
  checked(ioctl(any.number(), SIOCSIFFLAGS, &request), "starting loopback");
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

Sandbox::Sandbox(fs::path session, const std::vector<fs::path>& writable, bool network)
    : session_(std::move(session)) {
  std::vector<fs::path> folders;
  for (const fs::path& path : writable) {
    std::error_code missing;
    if (fs::is_directory(path, missing)) folders.push_back(fs::canonical(path));
  }
  std::ranges::sort(folders);
  for (const fs::path& folder : folders) {
    // A mount on the root would be seen by no process, so the root stays read-only.
    if (folder != "/" && (roots_.empty() || !is_within(folder, roots_.back())))
      roots_.push_back(folder);
  }

  enter_namespaces(network);
  if (!network) start_loopback();
  checked(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "making mounts private");
  mounts_ = mount_points();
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
  const std::string options =
      fmt::format("userxattr,lowerdir={0},upperdir={1},workdir={1}-work",
                  holds_mounts ? parts + "-outline" : original.path(), parts);
  if (mount("overlay", folder.c_str(), "overlay", 0, options.c_str()) != 0) {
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

// Namespaces in which a script sees the user's files and cannot change them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/referee/launch/descriptor.hpp"
#include "sim/referee/launch/foreign_files.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

/// The folders that get an overlay, none of them inside another.
std::vector<std::filesystem::path> writable_folders(const ScriptJob& job,
                                                    const std::filesystem::path& session);

/// Has the probe apply Landlock, so that the script can write only in `session`. Throws a
/// std::system_error where the system lacks it.
void confine_to(const std::filesystem::path& session);

/// Every file is read-only but those of `session`. Each writable folder has an overlay, whose
/// upper layer is in memory. Methods throw a std::system_error where the system forbids them.
class Sandbox {
 public:
  /// Goes on in a new process, inside the sandbox. The caller must have one thread.
  Sandbox(std::filesystem::path session, std::vector<std::filesystem::path> writable, bool network);

  /// Each later layer begins with a copy of this file or folder. Its parent must have one too.
  void keep_copy_of(std::filesystem::path path) { copies_.insert(std::move(path)); }

  /// Throws away whatever was written.
  void renew_layer();
  /// The first `most` files that were written since then.
  std::vector<std::string> written(std::size_t most) const;

 private:
  void cover(const std::filesystem::path& folder, const Descriptor& original);

  std::filesystem::path session_;
  Descriptor session_folder_;
  std::vector<std::filesystem::path> roots_;   ///< The writable folders.
  std::vector<std::filesystem::path> mounts_;  ///< The system's own.
  Paths copies_;
  Descriptor layer_;
  std::vector<std::filesystem::path> covered_;  ///< The upper layer of each is `layer_`/its index.
};

}  // namespace lockstep::referee

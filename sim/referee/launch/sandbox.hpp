// Namespaces in which a script sees the user's files and cannot change them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/referee/launch/descriptor.hpp"

namespace lockstep::referee {

/// Every file is read-only but those of `session`. Each writable folder has an overlay, whose
/// upper layer is in memory. Methods throw a std::system_error where the system forbids them.
class Sandbox {
 public:
  /// Moves this process, which must have one thread, and its future children into the sandbox.
  Sandbox(std::filesystem::path session, const std::vector<std::filesystem::path>& writable,
          bool network);

  /// Throws away whatever was written.
  void renew_layer();
  /// The first `most` files that were written since then.
  std::vector<std::string> written(std::size_t most) const;

 private:
  void cover(const std::filesystem::path& folder, const Descriptor& original);

  std::filesystem::path session_;
  Descriptor session_folder_;
  std::vector<std::filesystem::path> roots_;   ///< The writable folders that are not inside others.
  std::vector<std::filesystem::path> mounts_;  ///< The system's own.
  Descriptor layer_;
  std::vector<std::filesystem::path> covered_;  ///< The upper layer of each is `layer_`/its index.
};

}  // namespace lockstep::referee

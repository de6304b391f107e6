// The files that a script has read, so that a saved verdict is known to be stale when one changes.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace lockstep::referee {

/// Any thread may call these methods.
class InputFiles {
 public:
  /// For each path, a text that changes with the file. A path that ends in `/*`, or in `/*.EXT`,
  /// stands for the names in a folder.
  using Stamps = std::map<std::string, std::string>;

  /// Notes a path as it is now, unless it is known already. It may be missing.
  void add(const std::string& path, bool keeps_missing = true);
  /// A script has begun to be run without being watched.
  void give_up();
  /// Gives nothing if some files may have been read unseen.
  std::optional<Stamps> stamps() const;

  /// Adds the stamps of an earlier command. Returns a path that has changed since, if one has.
  std::optional<std::string> take_up(const Stamps& earlier);

 private:
  mutable std::mutex mutex_;
  Stamps stamps_;
  bool is_complete_ = true;
};

}  // namespace lockstep::referee

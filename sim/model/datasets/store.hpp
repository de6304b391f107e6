// Where data files lie: this machine's disks, or a remote store that Python reaches through fsspec.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/model/datasets/bytes.hpp"

namespace lockstep::inline model {

enum class PathKind { missing, folder, file };

class Store {
 public:
  struct Child {
    std::string name;
    bool is_folder = false;
  };
  using Identity = std::pair<std::uint64_t, std::uint64_t>;

  virtual ~Store() = default;

  /// Follows links. A path that cannot be examined counts as a file, so opening it gives the cause.
  virtual PathKind kind(const std::string& path) const = 0;
  virtual std::vector<Child> children(const std::string& folder) const = 0;
  virtual std::unique_ptr<Bytes> open(const std::string& path) const = 0;
  /// What a folder and the links to it have in common, if the store has links.
  virtual std::optional<Identity> identity(const std::string& /*folder*/) const { return {}; }
};

const Store& local_store();

inline PathKind path_kind(const std::string& path) { return local_store().kind(path); }

/// Returns `name` unchanged if it is absolute or `folder` is empty.
std::string join_path(std::string_view folder, std::string_view name);

std::string_view last_name(std::string_view path);

}  // namespace lockstep::inline model

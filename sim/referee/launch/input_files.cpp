#include "sim/referee/launch/input_files.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "sim/model/datasets/own_files.hpp"

namespace lockstep::referee {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMissing = "missing";
/// A file up to this size is known by its content, which a fresh checkout leaves as it was.
constexpr std::uintmax_t kLargestRead = std::uintmax_t{16} << 20;

unsigned long checksum(unsigned long before, std::string_view bytes) {
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string stamp_of_names(const fs::path& folder, std::string_view ending) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    const bool may_be_report =
        ending.empty() && entry->is_regular_file(error) &&
        (entry->file_size(error) == 0 || own_file_kind(entry->path()) == OwnFile::report);
    if (name.ends_with(ending) && name != "__pycache__" && !may_be_report) names.insert(name);
  }
  unsigned long sum = 0;
  for (const std::string& name : names) sum = checksum(sum, name + '/');
  return fmt::format("{} names {:08x}", names.size(), sum);
}

std::string stamp_of(const fs::path& path) {
  if (const std::string name = path.filename(); name.starts_with('*'))
    return stamp_of_names(path.parent_path(), name.substr(1));
  std::error_code error;
  if (!fs::is_regular_file(path, error))
    return std::string(fs::exists(path, error) ? "there" : kMissing);
  const std::uintmax_t size = fs::file_size(path, error);
  if (size > kLargestRead) {
    // A library has a new time whenever the same release of it is installed again.
    if (path.filename().native().find(".so") != std::string::npos) return std::to_string(size);
    return fmt::format("{} {}", size, fs::last_write_time(path, error).time_since_epoch().count());
  }
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> block;
  unsigned long sum = 0;
  while (file.read(block.data(), block.size()).gcount() > 0)
    sum = checksum(sum, {block.data(), static_cast<std::size_t>(file.gcount())});
  return fmt::format("{} {:08x}", size, sum);
}

}  // namespace

void InputFiles::add(const std::string& path, bool keeps_missing) {
  const std::scoped_lock held(mutex_);
  if (stamps_.contains(path)) return;
  std::string stamp = stamp_of(path);
  if (!keeps_missing && stamp == kMissing) stamp.clear();
  stamps_.emplace(path, std::move(stamp));
}

void InputFiles::give_up() {
  const std::scoped_lock held(mutex_);
  is_complete_ = false;
}

std::optional<InputFiles::Stamps> InputFiles::stamps() const {
  const std::scoped_lock held(mutex_);
  if (!is_complete_) return std::nullopt;
  Stamps kept = stamps_;
  std::erase_if(kept, [](const auto& entry) { return entry.second.empty(); });
  return kept;
}

std::optional<std::string> InputFiles::take_up(const Stamps& earlier) {
  for (const auto& [path, stamp] : earlier) {
    if (stamp_of(path) != stamp) return path;
  }
  const std::scoped_lock held(mutex_);
  stamps_.insert(earlier.begin(), earlier.end());
  return std::nullopt;
}

}  // namespace lockstep::referee

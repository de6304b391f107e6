#include "sim/model/datasets/data_files.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <iterator>
#include <mutex>

#include "sim/base/arithmetic.hpp"
#include "sim/base/error.hpp"
#include "sim/base/executor.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/base/value.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/paths.hpp"

namespace lockstep::inline model {
namespace {

/// Starting threads takes longer than reading one or two Parquet footers.
bool is_worth_threads(const std::vector<DataFile>& files) {
  return files.size() > 2 ||
         (files.size() == 2 && format_by_name(files[0].path) != DataFormat::parquet);
}

constexpr Count kBlocks = 1024;
constexpr Count kUncounted = -1;

/// A file whose reading ends as soon as the flag is set, however large it is.
class StoppableBytes final : public Bytes {
 public:
  StoppableBytes(const std::string& path, const std::atomic<bool>* stop)
      : file_(path), stop_(stop) {}

  Count size() const override { return file_.size(); }

  std::string_view window(Count offset, std::size_t length) override {
    throw_if_stopped(stop_);
    return file_.window(offset, length);
  }

 private:
  FileBytes file_;
  const std::atomic<bool>* stop_;
};

std::string stamp_of(const std::string& path) {
  std::error_code unreadable;
  return fmt::format("{} {}", std::filesystem::file_size(path, unreadable),
                     std::filesystem::last_write_time(path, unreadable).time_since_epoch().count());
}

/// Counts files from any thread. If several fail, it keeps the error of the first in the list.
class Counting {
 public:
  Counting(std::vector<DataFile>& files, const Progress& progress, const ReadOptions& options,
           CountsSoFar* so_far)
      : files_(files),
        progress_(progress),
        options_(options),
        so_far_(so_far),
        first_failed_(files.size()) {}

  void count(std::size_t index) {
    if (index > first_failed_) return;
    DataFile& file = files_[index];
    try {
      const FileRows counted = rows_of(file.path);
      file.rows = counted.rows;
      file.begins_empty = counted.begins_empty;
    } catch (const Interrupted&) {
      file.rows = kUncounted;
      return;
    } catch (const InputError& error) {
      const std::lock_guard lock(mutex_);
      if (index < first_failed_) {
        first_failed_ = index;
        cause_ = error.what();
      }
      return;
    }
    if (!progress_) return;
    const std::lock_guard lock(mutex_);
    progress_(++done_, static_cast<Count>(files_.size()));
  }

  void throw_first_error() const {
    if (first_failed_ == files_.size()) return;
    bad_input("{}: {}", printable(files_[first_failed_].path), cause_);
  }

 private:
  FileRows rows_of(const std::string& path) {
    if (so_far_ == nullptr || !so_far_->remembers) {
      StoppableBytes bytes(path, so_far_ != nullptr ? so_far_->stop : nullptr);
      return count_rows(bytes, path, options_);
    }
    const std::string stamp = stamp_of(path);
    std::unique_lock lock(mutex_);
    if (const auto known = so_far_->files.find(path);
        known != so_far_->files.end() && known->second.stamp == stamp)
      return {known->second.rows, known->second.begins_empty};
    lock.unlock();
    StoppableBytes bytes(path, so_far_->stop);
    const FileRows counted = count_rows(bytes, path, options_);
    lock.lock();
    so_far_->files[path] = {stamp, counted.rows, counted.begins_empty};
    if (so_far_->save_work) so_far_->save_work();
    return counted;
  }

  std::vector<DataFile>& files_;
  const Progress& progress_;
  const ReadOptions& options_;
  CountsSoFar* so_far_;
  std::mutex mutex_;
  std::atomic<std::size_t> first_failed_;
  std::string cause_;
  Count done_ = 0;
};

}  // namespace

Dataset count_data(const std::vector<DataEntry>& entries, const std::string& folder,
                   const Progress& progress, const ReadOptions& options, CountsSoFar* so_far) {
  Dataset data;
  std::vector<DataFile>& files = data.files;
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    Listing listing = list_files(entries[entry], folder);
    std::ranges::move(listing.passed_over, std::back_inserter(data.passed_over));
    for (std::string& path : listing.files) {
      require_not_output(path);
      files.push_back({.path = std::move(path), .entry = entry});
    }
    if (files.size() > kMaxListLength) {
      bad_input("data is over the limit of 10^7 (10000000) sources");
    }
  }

  Counting counting(files, progress, options, so_far);
  const Count total = std::ssize(files);
  const Count per_block = total / kBlocks + 1;
  const auto count_block = [&](Count block) {
    const Count first = block * per_block;
    for (Count index = first; index < std::min(first + per_block, total); ++index)
      counting.count(index);
    return std::any();
  };
  local_executor().run({.blocks = ceil_div(total, per_block),
                        .make_worker = [&] { return count_block; },
                        .merge = [](Count, const std::any&) { return true; }},
                       is_worth_threads(files) ? 0 : 1);
  counting.throw_first_error();
  data.uncounted = static_cast<Count>(
      std::erase_if(files, [](const DataFile& file) { return file.rows == kUncounted; }));
  return data;
}

}  // namespace lockstep::inline model

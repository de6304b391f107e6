#include "sim/model/datasets/data_files.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>

#include "sim/base/error.hpp"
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

/// Counts files from any thread. If several fail, it keeps the error of the first in the list.
class Counting {
 public:
  Counting(std::vector<DataFile>& files, const Progress& progress, const ReadOptions& options)
      : files_(files), progress_(progress), options_(options), first_failed_(files.size()) {}

  void count(std::size_t index) {
    if (index > first_failed_) return;
    DataFile& file = files_[index];
    try {
      FileBytes bytes(file.path);
      const FileRows counted = count_rows(bytes, file.path, options_);
      file.rows = counted.rows;
      file.begins_empty = counted.begins_empty;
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
  std::vector<DataFile>& files_;
  const Progress& progress_;
  const ReadOptions& options_;
  std::mutex mutex_;
  std::atomic<std::size_t> first_failed_;
  std::string cause_;
  Count done_ = 0;
};

}  // namespace

Dataset count_data(const std::vector<DataEntry>& entries, const std::string& folder,
                   const Progress& progress, const ReadOptions& options) {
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

  Counting counting(files, progress, options);
  if (!is_worth_threads(files)) {
    for (std::size_t index = 0; index < files.size(); ++index) counting.count(index);
  } else {
    tbb::parallel_for(std::size_t{0}, files.size(),
                      [&](std::size_t index) { counting.count(index); });
  }
  counting.throw_first_error();
  return data;
}

}  // namespace lockstep::inline model

// The types and limits that all planners share.
#pragma once

#include <cstdint>

namespace lockstep {

using Count = std::int64_t;

inline constexpr Count kMaxWorldSize = Count{1} << 20;
inline constexpr Count kMaxWorkers = 1024;
inline constexpr Count kMaxBatchSize = Count{1} << 31;

enum class Mode { train, eval, predict };

/// The rows [start, end) of one source.
struct Interval {
  Count source = 0;
  Count start = 0;
  Count end = 0;

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// How a job reads its data.
struct JobShape {
  Count world_size = 1;
  Count num_workers = 1;
  Count batch_size = 1;
  Mode mode = Mode::train;
  Count min_batch_size = 0;
  bool drop_last = false;
};

/// A last batch with fewer rows than this is dropped. Only training drops any.
constexpr Count drop_threshold(const JobShape& shape) {
  if (shape.mode != Mode::train) return 0;
  return shape.drop_last ? shape.batch_size : shape.min_batch_size;
}

namespace detail {

[[noreturn]] void reject(const char* reason);

inline void require(bool condition, const char* reason) {
  if (!condition) reject(reason);
}

inline void validate(const JobShape& shape) {
  require(shape.world_size >= 1 && shape.world_size <= kMaxWorldSize,
          "world_size must be from 1 to 2^20");
  require(shape.num_workers >= 1 && shape.num_workers <= kMaxWorkers,
          "num_workers must be from 1 to 1024");
  require(shape.batch_size >= 1 && shape.batch_size <= kMaxBatchSize,
          "batch_size must be from 1 to 2^31");
  require(shape.min_batch_size >= 0, "min_batch_size must not be negative");
}

}  // namespace detail
}  // namespace lockstep

#pragma once

#include "sim/explore/sweep/method.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::explore {

/// Keeps a sweep's memory from growing with its threads. Small points run at once. Large ones
/// share a fixed amount, and wait for their turn; one that needs all of it runs alone.
class MemoryShare {
 public:
  MemoryShare(const Job& job, Runner by);
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;
  ~MemoryShare();

  /// The judge must free what it took for such a point before the share is given back.
  bool is_large() const { return bytes_ > 0; }

 private:
  Count bytes_ = 0;
};

}  // namespace lockstep::explore

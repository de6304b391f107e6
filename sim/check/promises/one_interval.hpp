#pragma once

#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// Judges `one-interval` a rank at a time. Every run must be in bounds.
class OneInterval {
 public:
  /// Returns a source from which one of the rank's workers reads two or more intervals, if any.
  std::optional<Count> split_source(const Job& job, const RankLayout& layout,
                                    std::span<const BatchRun> batches, Budget& budget);

 private:
  struct Range {
    Count first = 0;
    Count end = 0;
  };

  void add(const Stream& stream, Count from, Count to);
  void add_turns(const Stream& stream, std::span<const BatchRun> batches, Count worker,
                 Count workers);
  bool full() const { return ranges_.size() >= enough_; }
  std::optional<Count> judge_worker(const Job& job, Budget& budget);

  std::vector<Range> ranges_;
  std::size_t enough_ = 0;
};

}  // namespace lockstep::check

#pragma once

#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// Judges `source-spread`. A layout shows only what is left after the trim, which takes a rank's
/// last rows. So a share may be short only from the last source that the rank reads onwards, and
/// only by rows that are unread. Every run must be in bounds.
class SourceSpread {
 public:
  /// A rank's rows of one source, and the nearest number that would be fair. They are equal where
  /// the fault is that the source is read out of order.
  struct Share {
    Count source = 0;
    Count rows = 0;
    Count fair = 0;
  };

  void begin_pass() { shortfall_ = 0; }

  /// A share that no trim could explain.
  std::optional<Share> add_rank(const Job& job, const RankLayout& layout, Budget& budget);

  /// The first short share, if all of them lack more rows than are unread.
  std::optional<Share> beyond_trim(Count unread) const {
    return shortfall_ > unread ? std::optional(first_short_) : std::nullopt;
  }

 private:
  std::vector<Count> shares_;
  Count shortfall_ = 0;
  Share first_short_;
};

}  // namespace lockstep::check

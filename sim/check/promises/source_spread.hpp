#pragma once

#include "sim/model/loaders/job.hpp"

namespace lockstep::check {

/// Judges `source-spread`. A layout shows a rank's rows after the last ones are trimmed, so a share
/// may be short only from the rank's last source onwards, and only by unread rows. Every run must
/// be in bounds.
class SourceSpread {
 public:
  /// A rank's row count from one source, and the nearest fair count. The two are equal if the
  /// violation is that the source is read out of order.
  struct Share {
    Count source = 0;
    Count rows = 0;
    Count fair = 0;
  };

  void begin_pass() { shortfall_ = 0; }

  /// Returns a share of this rank that trimming cannot explain, if there is one.
  std::optional<Share> add_rank(const Job& job, const RankLayout& layout, Budget& budget);

  /// Returns the first short share, if the short shares together lack more than `unread` rows.
  std::optional<Share> beyond_trim(Count unread) const {
    return shortfall_ > unread ? std::optional(first_short_) : std::nullopt;
  }

 private:
  std::vector<Count> shares_;
  Count shortfall_ = 0;
  Share first_short_;
};

}  // namespace lockstep::check

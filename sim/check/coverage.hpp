#pragma once

#include <span>
#include <vector>

#include "sim/check/overlay.hpp"
#include "sim/model/layout/band.hpp"
#include "sim/model/layout/renumbering.hpp"
#include "sim/model/layout/stream.hpp"

namespace lockstep::check {

struct RowCounts {
  Count reads = 0;
  Count unread = 0;
  Count repeated = 0;
  Count max_reads = 0;
  Count first_unread = kMaxCount;
  Count first_repeated = kMaxCount;
};

/// Counts how often each row is read.
///
/// Most loaders give the next reader the next part of each source, so each source has a frontier: a
/// range that grows while runs continue it. Only runs that arrive out of order are stored.
class Coverage {
 public:
  /// Forgets all rows. `starts` holds the first row of each source, and then the total.
  void reset(std::span<const Count> starts);

  void add(const Run& run, Count times = 1);

  /// Adds the stream's rows at positions [from, to).
  void add(const Stream& stream, Count from, Count to);

  /// Adds the rows before position `to` for each of `ranks` that are alike. See end_ranks.
  void add_alike(const Stream& stream, Count to, Count ranks);

  /// Adds rows without trying to extend a frontier.
  void store(const Band& band);

  /// Returns all rows added so far, merged where possible. More may be added afterwards.
  std::span<const Band> bands();

  /// Counts the reads, unread rows and repeats among rows [0, total).
  /// With a renumbering, the first unread and repeated rows are given by their real numbers.
  RowCounts count(Count total, Budget& budget, const Renumbering* renumbering = nullptr);

 private:
  struct Frontier {
    Count source_start = 0;
    Count first = 0;
    Count end = 0;
  };

  std::size_t source_of(Count row);
  RowCounts count_bands(Count total, Budget& budget, const Renumbering* renumbering);

  std::vector<Frontier> frontiers_ = std::vector<Frontier>(1);
  std::vector<Band> strided_frontiers_;
  std::size_t last_source_ = 0;
  std::vector<Band> stored_;
  std::size_t compacted_size_ = 0;
};

}  // namespace lockstep::check

#pragma once

#include <array>
#include <span>

#include "sim/model/layout/reads.hpp"
#include "sim/model/layout/stream.hpp"
#include "sim/model/scenario/types.hpp"

namespace lockstep::inline model {

/// Adds batches to a list, keeping equal neighbours merged.
inline void append_batches(BatchSizes& batches, Count size, Count count) {
  if (count == 0) return;
  if (!batches.empty() && batches.back().size == size) {
    batches.back().count += count;
  } else {
    batches.push_back({size, count});
  }
}

/// Calls visit(size, count) with the batches that fall to one of `takers`, who take turns.
template <class Runs, class Visit>
void for_each_turn(const Runs& batches, Count taker, Count takers, Visit visit) {
  for (const auto& [size, count] : batches) {
    visit(size, round_robin_share(count, taker, takers));
    taker = (taker + takers - count % takers) % takers;
  }
}

/// Lowers each worker's batch count to its share of the first `turns` batches, taken round-robin.
void keep_first_turns(std::span<Count> batches, Count turns);

/// Totals over a rank's streams, after they are cut into batches.
struct RankTotals {
  Count rows = 0;
  Count runs = 0;
  Count full_batches = 0;
  Count fewest_rows = kMaxCount;  ///< This and the next two are over single streams.
  Count most_rows = 0;
  Count most_batches = 0;
  Count last_short_rows = 0;  ///< The size of the rank's last batch if it is short, or else 0.

  void add(const Stream& stream) {
    rows = add_reads(rows, stream.length);
    runs += std::ssize(stream.runs);
    full_batches += stream.pattern.full_batches;
    fewest_rows = std::min(fewest_rows, stream.length);
    most_rows = std::max(most_rows, stream.length);
    if (stream.batches() < most_batches) return;
    most_batches = stream.batches();
    last_short_rows = stream.pattern.ends_short() ? stream.pattern.short_rows : 0;
  }
};

/// What one rank reads in a pass. Either each worker has a stream and the rank takes batches from
/// them round-robin, or K workers share one stream and worker j mod K loads batch j.
class RankLayout {
 public:
  std::span<Stream> streams;
  bool shared = false;

  /// The size of a full batch.
  Count batch_size = 0;

  /// The rank's batches, if its streams are not simply cut at batch_size. The streams take turns.
  BatchSizes sizes;

  /// What len(loader) says, if it has one.
  std::optional<Count> declared_steps;

  /// The batches that the loader has beyond that length, if the trainer stops there.
  Count batches_past_length = 0;

  bool workers_drop_last = false;

  /// The loader never answers the rank's first request.
  bool stalls = false;

  RankTotals totals;

  /// Cuts every stream into batches, and drops a last one that is under `threshold`.
  void cut(Count batch, Count threshold) {
    batch_size = batch;
    workers_drop_last = !shared && threshold > 1;
    RankTotals sum;
    if (shared) {
      sum.add(streams[0].cut(batch, threshold));
    } else {
      for (Stream& stream : streams) sum.add(stream.cut(batch, threshold));
    }
    totals = sum;
  }

  /// Takes the streams' batches from `sizes`.
  void cut_as_listed(Count batch);
  /// The part of `sizes` that comes from one stream.
  BatchSizes sizes_of(Count stream) const;

  Count batches() const {
    Count total = 0;
    for (const Stream& stream : streams) total += stream.batches();
    for (const BatchRun& run : sizes) total += run.count;
    return total;
  }

  /// Keeps only the first `limit` batches that the rank would take.
  void stop_after(Count limit);

  /// Makes the streams repeat, in full batches, until the rank has taken `limit` batches.
  void go_round(Count limit);

  /// Recomputes `totals`. Call it after changing what the streams deliver.
  void add_up();

  /// The batches in the order that the rank takes them. The span is valid until the layout changes.
  std::span<const BatchRun> delivery_order(Budget& budget) {
    const Count full = totals.full_batches;
    const Count rest = totals.last_short_rows;
    if (!sizes.empty() || full * batch_size + rest != totals.rows) return unusual_order(budget);
    usual_order_ = {{{batch_size, full}, {rest, 1}}};
    return {usual_order_.begin() + (full > 0 ? 0 : 1), usual_order_.end() - (rest > 0 ? 0 : 1)};
  }

 private:
  std::span<const BatchRun> unusual_order(Budget& budget);

  std::array<BatchRun, 2> usual_order_;  // Full batches, and then at most one short one.
  BatchSizes unusual_order_;
};

}  // namespace lockstep::inline model

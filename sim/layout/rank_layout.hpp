#pragma once

#include <span>

#include "sim/layout/stream.hpp"
#include "sim/scenario/types.hpp"

namespace lockstep {

/// Adds batches to a list, keeping equal neighbours merged.
inline void append_batches(BatchSizes& batches, Count size, Count count) {
  if (count == 0) return;
  if (!batches.empty() && batches.back().size == size) {
    batches.back().count += count;
  } else {
    batches.push_back({size, count});
  }
}

/// Lowers each worker's count of batches to what a rank has taken from it after so many turns.
void keep_first_turns(std::span<Count> batches, Count turns);

/// What one rank reads in a pass: a stream for each worker, taken a batch from each in turn, or one
/// shared stream whose batch j is loaded by worker j mod K.
struct RankLayout {
  std::span<Stream> streams;
  bool shared = false;

  /// The size of a full batch.
  Count batch_size = 0;

  /// The batches of a shared stream that is not simply cut at batch_size.
  BatchSizes sizes;

  /// What len(loader) says, if it has one.
  std::optional<Count> declared_steps;

  bool workers_drop_last = false;

  /// The loader never answers the rank's first request.
  bool stalls = false;

  /// Cuts every stream into batches, and drops a last one that is under `threshold`.
  void cut(Count batch, Count threshold) {
    batch_size = batch;
    workers_drop_last = !shared && threshold > 1;
    for (Stream& stream : streams) {
      const Count rows = stream.cycled_to.value_or(stream.lap);
      const Count rest = rows % batch;
      stream.full_batches = rows / batch;
      stream.short_rows = rest < threshold ? 0 : rest;
      stream.length = rows - rest + stream.short_rows;
    }
  }

  /// Takes the shared stream's batches from `sizes`.
  void cut_as_listed(Count batch);

  Count steps() const {
    Count total = 0;
    for (const Stream& stream : streams) total += stream.batches();
    for (const BatchRun& run : sizes) total += run.count;
    return total;
  }

  /// Keeps only the first `limit` batches that the rank would take.
  void stop_after(Count limit);

  /// Makes each stream go round in full batches until the rank has taken `limit`.
  void go_round(Count limit);

  /// The batches in the order that the rank takes them. Returns the units of work that it took.
  Count delivery_order(BatchSizes& batches) const;
};

}  // namespace lockstep

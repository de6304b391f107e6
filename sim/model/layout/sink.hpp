// A Layout is never held whole. A strategy writes it a rank at a time into a workspace that is used
// again for the next, and whoever wants it takes each rank as it is finished.
#pragma once

#include <string_view>

#include "sim/model/layout/rank_layout.hpp"

namespace lockstep::inline model {

/// What a strategy says of the pass as a whole.
struct LoaderFacts {
  /// Why the real loader would raise. Any ranks already written then mean nothing.
  std::string_view error;

  /// len(loader), where the trainer plans for something else.
  std::optional<Count> loader_len;

  /// The ranks that wait for a batch for ever, from a loader that can leave one waiting.
  std::optional<std::vector<Count>> stalled_ranks;
};

class LayoutSink {
 public:
  virtual ~LayoutSink() = default;

  /// An empty layout for the next rank, with a stream for each worker.
  RankLayout& begin_rank(Count workers) { return begin(workers, false); }

  /// Likewise, with one stream that the workers share.
  RankLayout& begin_shared_rank() { return begin(1, true); }

  /// The layout must have been cut.
  void end_rank() {
    reads_ = add_reads(reads_, layout_.totals.rows);
    budget_->spend(std::ssize(layout_.streams) + layout_.totals.runs);
    take(rank_++, layout_);
  }

  void raise(std::string_view reason) { facts.error = reason; }

  Budget& budget() { return *budget_; }

  /// Readies the sink for rank 0 of another pass.
  void begin_pass(Budget& budget) {
    budget_ = &budget;
    rank_ = reads_ = 0;
    facts = {};
  }

  LoaderFacts facts;

 private:
  /// The layout may be changed, but not kept.
  virtual void take(Count rank, RankLayout& layout) = 0;

  RankLayout& begin(Count streams, bool shared) {
    if (std::ssize(layout_.streams) != streams) use_streams(streams);
    for (Stream& stream : layout_.streams.first(streams)) stream.clear();
    layout_.sizes.clear();
    layout_.declared_steps.reset();
    layout_.shared = shared;
    layout_.workers_drop_last = layout_.stalls = false;
    return layout_;
  }

  void use_streams(Count workers);

  std::vector<Stream> streams_;
  RankLayout layout_;
  Budget* budget_ = nullptr;
  Count rank_ = 0;
  Count reads_ = 0;
};

/// A sink that calls take(rank, layout).
template <class Take>
class SinkOf final : public LayoutSink {
 public:
  explicit SinkOf(Take take) : take_(take) {}

 private:
  void take(Count rank, RankLayout& layout) override { take_(rank, layout); }

  Take take_;
};

}  // namespace lockstep::inline model

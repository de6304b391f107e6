// A job's layout is never held whole. A strategy writes one rank at a time into a reused buffer,
// and the sink consumes each rank as it is finished.
#pragma once

#include <memory>
#include <string_view>

#include "sim/model/layout/rank_layout.hpp"
#include "sim/model/layout/renumbering.hpp"

namespace lockstep::inline model {

/// What a strategy reports about the whole pass.
struct LoaderFacts {
  /// Why the real loader would raise. If it is set, ignore any ranks already written.
  std::string_view error;

  /// len(loader), for a loader whose trainer may plan for a different length.
  std::optional<Count> loader_len;

  /// The ranks that wait for a batch for ever. Only a loader that can stall sets this.
  std::optional<std::vector<Count>> stalled_ranks;

  /// The rows that a worker loads for each one that it keeps.
  Count loads_per_row = 1;
  bool rank_0_loads_all = false;

  /// If this is set, the layout's rows have these numbers in place of their own.
  std::shared_ptr<const Renumbering> renumbering;
};

class LayoutSink {
 public:
  virtual ~LayoutSink() = default;

  /// Returns an empty layout for the next rank, with a stream for each worker.
  RankLayout& begin_rank(Count workers) { return begin(workers, false); }

  /// Returns an empty layout for the next rank, with one stream that the workers share.
  RankLayout& begin_shared_rank() { return begin(1, true); }

  /// Passes the rank to take(). Its layout must already be cut into batches.
  void end_rank() {
    finish(1);
    take(rank_++, layout_);
  }

  /// The same, if the next `ranks` ranks, this one included, differ only in that each has the
  /// blocks of rows that lie right after those of the rank before. Returns how many of them the
  /// sink has taken, which is all or just this one.
  Count end_ranks(Count ranks) {
    if (ranks == 1 || !takes_alike_ranks()) {
      end_rank();
      return 1;
    }
    finish(ranks);
    take_alike(rank_, ranks, layout_);
    rank_ += ranks;
    return ranks;
  }

  void raise(std::string_view reason) { facts.error = reason; }

  Budget& budget() { return *budget_; }

  /// Readies the sink for rank 0 of another pass, in which no rank goes beyond `most_batches`.
  void begin_pass(Budget& budget, Count most_batches = kMaxCount) {
    budget_ = &budget;
    most_batches_ = most_batches;
    rank_ = reads_ = 0;
    facts = {};
  }

  LoaderFacts facts;

 private:
  /// An override may change the layout, but must not keep a reference to it.
  virtual void take(Count rank, RankLayout& layout) = 0;

  virtual bool takes_alike_ranks() const { return false; }
  virtual void take_alike(Count /*first*/, Count /*ranks*/, RankLayout& /*layout*/) {}

  void finish(Count ranks) {
    if (layout_.totals.runs > static_cast<Count>(layout_.streams[0].max_runs)) limit_runs();
    if (most_batches_ != kMaxCount) layout_.stop_after(most_batches_);
    reads_ = add_reads(reads_, multiply_reads(layout_.totals.rows, ranks));
    budget_->spend(std::ssize(layout_.streams) + layout_.totals.runs);
  }

  RankLayout& begin(Count streams, bool shared) {
    if (std::ssize(layout_.streams) != streams) use_streams(streams);
    for (Stream& stream : layout_.streams.first(streams)) stream.clear();
    layout_.sizes.clear();
    layout_.declared_steps.reset();
    layout_.batches_past_length = 0;
    layout_.shared = shared;
    layout_.workers_drop_last = layout_.stalls = false;
    return layout_;
  }

  void use_streams(Count workers);
  void limit_runs() const;

  std::vector<Stream> streams_;
  RankLayout layout_;
  Budget* budget_ = nullptr;
  Count rank_ = 0;
  Count reads_ = 0;
  Count most_batches_ = kMaxCount;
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

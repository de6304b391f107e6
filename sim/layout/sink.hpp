// A Layout is never held whole. A strategy writes it a rank at a time into a workspace that is used
// again for the next, and whoever wants it takes each rank as it is finished.
#pragma once

#include <string_view>

#include "sim/layout/rank_layout.hpp"

namespace lockstep {

[[noreturn]] void too_many_reads();

inline Count add_reads(Count a, Count b) {
  Count sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) too_many_reads();
  return sum;
}

inline Count multiply_reads(Count a, Count b) {
  Count product = 0;
  if (__builtin_mul_overflow(a, b, &product)) too_many_reads();
  return product;
}

/// What a strategy says of the pass as a whole.
struct LoaderFacts {
  /// Why the real loader would raise. Any ranks already written then mean nothing.
  std::string_view error;

  /// len(loader), where the trainer plans for something else.
  std::optional<Count> loader_len;
};

class LayoutSink {
 public:
  virtual ~LayoutSink() = default;

  /// An empty layout for the next rank, with a stream for each worker.
  RankLayout& begin_rank(Count workers) {
    if (layout_.streams.size() != static_cast<std::size_t>(workers)) use_streams(workers);
    for (Stream& stream : layout_.streams) {
      stream.runs.clear();
      stream.lanes = 0;
      stream.lap = stream.full_batches = stream.short_rows = 0;
      stream.cycled_to.reset();
    }
    layout_.sizes.clear();
    layout_.declared_steps.reset();
    layout_.shared = layout_.workers_drop_last = layout_.stalls = false;
    return layout_;
  }

  /// Likewise, with one stream that the workers share.
  RankLayout& begin_shared_rank() {
    begin_rank(1).shared = true;
    return layout_;
  }

  void end_rank() {
    Count work = 0;
    for (const Stream& stream : layout_.streams) {
      reads_ = add_reads(reads_, stream.length);
      work += 1 + static_cast<Count>(stream.runs.size());
    }
    budget_->spend(work);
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

}  // namespace lockstep

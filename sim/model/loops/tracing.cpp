#include "sim/model/loops/tracing.hpp"
#include <tuple>

namespace lockstep::inline model {
namespace {

class TraceBuilder {
 public:
  TraceBuilder(const Loop& loop, Calls kept, Trace& trace, TraceStart start)
      : loop_(loop),
        kept_(kept),
        nodes_(trace.nodes),
        epoch_(start.epoch),
        steps_left_(loop.max_steps - start.optimizer_steps) {}

  void build(std::span<const RankEpochs> groups) {
    nodes_.assign(1, {});
    const Count last_epoch = loop_.epochs_for(groups.front().length);
    for (const RankEpochs& group : groups) {
      if (last_ || epoch_ >= last_epoch) break;
      epochs(group, std::min(group.epochs, last_epoch - epoch_));
    }
    if (last_ != Activity::spin) add(loop_.at_end);
    add_leaf(last_.value_or(Activity::exit), 0);
    nodes_[0] = {.end = nodes_.size(), .length = length_};
  }

 private:
  void add_leaf(Activity what, Count rows) {
    nodes_.push_back({{what, rows, std::max<Count>(epoch_, 1), batch_}, nodes_.size() + 1});
    ++length_;
  }

  void add(Calls calls, Count rows = 0) {
    for (const Activity what : calls& kept_) add_leaf(what, what == Activity::gather ? rows : 0);
  }

  /// Runs `body` until it leaves the wrapper's state as it found it, and repeats that run from then
  /// on.
  template <class Body>
  void repeat(Count times, Body body) {
    for (; times > 1; --times) {
      const auto [state, epoch, batch, length] = std::tuple(state_, epoch_, batch_, length_);
      const std::size_t phase = nodes_.size();
      nodes_.emplace_back();
      body();
      const Count repeats = state_ == state ? times : 1;
      const Trace::Node& node = nodes_[phase] = {.end = nodes_.size(),
                                                 .times = repeats,
                                                 .length = length_ - length,
                                                 .epochs = epoch_ - epoch,
                                                 .batches = epoch_ == epoch ? batch_ - batch : 0};
      epoch_ += node.epochs * (repeats - 1);
      batch_ += node.batches * (repeats - 1);
      length_ = length + node.total();
      if (node.length == 0) nodes_.resize(phase);
      if (repeats > 1) return;
    }
    if (times == 1) body();
  }

  void batch(bool ends_step, Count rows = 0) {
    ++batch_;
    const Calls calls = loop_.next_batch(state_, ends_step);
    add(calls & kBeforeCompute);
    add({Activity::compute});
    add(calls - kBeforeCompute, rows);
  }

  /// Runs up to one optimizer step's batches.
  void accumulate(Count batches, bool last_syncs) {
    repeat(batches - 1, [&] { batch(false); });
    if (batches > 0) batch(last_syncs);
  }

  void pass(const RankEpochs& group, Count batches, bool last_syncs) {
    ++epoch_;
    batch_ = std::min(group.skipped, group.batches);
    add({Activity::next_epoch});
    if (loop_.trains) {
      repeat(batches / loop_.grad_accum, [&] { accumulate(loop_.grad_accum, true); });
      accumulate(batches % loop_.grad_accum, last_syncs);
    } else {
      const Count last = batch_ + batches;
      Count listed = 0;
      for (const BatchRun& run : group.sizes)
        repeat(std::min(listed += run.count, last) - batch_, [&] { batch(false, run.size); });
    }
    if (loop_.joins) add({Activity::join});
  }

  void epochs(const RankEpochs& group, Count count) {
    const EpochEnding ending = loop_.end_epoch(group.batches, group.length);
    const Count batches = std::max<Count>(group.batches - group.skipped, 0);
    const Count steps = loop_.optimizer_steps(group.batches, group.length, group.skipped);
    if (ending.ends_job) {
      last_ = Activity::exit;
    } else if (!group.is_remainder && loop_.spins(group.batches, group.length)) {
      last_ = Activity::spin;
    }
    if (last_) count = 1;
    const bool is_limited = steps > 0 && loop_.max_steps != kMaxCount;
    const Count whole = is_limited ? std::min(count, (steps_left_ - 1) / steps) : count;
    repeat(whole, [&] {
      pass(group, batches, ending.syncs);
      add(ending.calls);
    });
    if (is_limited) steps_left_ -= whole * steps;
    if (whole == count) return;
    // max_steps ends the rank right after an optimizer step of this epoch.
    pass(group, std::min(batches, saturating_mul(steps_left_, loop_.grad_accum)), true);
    last_ = Activity::exit;
  }

  const Loop& loop_;
  Calls kept_;
  std::vector<Trace::Node>& nodes_;
  WrapperState state_;
  Count epoch_;
  Count batch_ = 0;
  Count steps_left_;
  TracePosition length_ = 0;
  std::optional<Activity> last_;  // Set once the rank has nothing more to do.
};

}  // namespace

Calls collectives_of(const Loop& loop) {
  constexpr Calls kOfEpochs{Activity::join, Activity::epoch_metrics, Activity::barrier,
                            Activity::epoch_allreduce, Activity::final_loss};
  return loop.joins ? kOfEpochs : kOfEpochs | kBeforeCompute | kMixesValues;
}

void trace_rank(const Loop& loop, std::span<const RankEpochs> epochs, Calls kept, Trace& trace,
                TraceStart start) {
  TraceBuilder(loop, kept, trace, start).build(epochs);
}

}  // namespace lockstep::inline model

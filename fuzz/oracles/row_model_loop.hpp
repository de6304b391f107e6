// LoopModel is the row-by-row model's training loop. It lists every collective of every rank, and
// compares the lists in order. The real runs in tests/data/runtime follow the same rule.
#pragma once

#include "fuzz/oracles/row_model.hpp"

namespace lockstep::fuzz {

class LoopModel {
 public:
  explicit LoopModel(const Scenario& scenario) : scenario_(scenario), ranks_(scenario.world_size) {}

  /// If `stalls` is set, a rank that has no batch waits for one for ever.
  void add_epoch(const std::vector<RowModel::Rank>& ranks, bool stalls);

  /// A rank stops when it reaches max_steps.
  bool all_stopped() const;

  /// This comparison ignores whether a rank raises or stalls first.
  bool collectives_differ() const { return walk(false) != Outcome::completed; }

  Outcome outcome() const;

 private:
  enum class Kind { rebuild, buffers, raise, stall, gradients, metrics, epoch_end, exit };

  struct Event {
    Kind kind = Kind::exit;
    Count epoch = 0;
  };

  struct Rank {
    std::vector<Event> events;
    Count updates = 0;
    Count meetings = 0;  ///< This counts Join contexts (one an epoch) and epoch-end collectives.
    bool has_synced = false;
    bool has_rebuilt = false;
    bool buffers_due = true;
    bool stopped = false;
  };

  void add_batch(Rank& rank, Count rows, bool updates) const;
  Outcome walk(bool with_failures) const;

  const Scenario& scenario_;
  std::vector<Rank> ranks_;
  Count epoch_ = 0;
};

}  // namespace lockstep::fuzz

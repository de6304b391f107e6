// The row-by-row model's training loop. It lists every collective of every rank, and compares the
// lists in order. It states the rules of sim/model/loops a second time, from the scenario alone.
#pragma once

#include <optional>
#include <vector>

#include "fuzz/oracles/row_model.hpp"

namespace lockstep::fuzz {

/// What the trainer does with a rank's batches, which count from 1.
class LoopRules {
 public:
  explicit LoopRules(const Scenario& scenario) : scenario_(scenario) {}

  bool trains() const { return scenario_.mode == Mode::train; }
  bool is(TrainerId trainer) const { return scenario_.trainer == trainer; }
  bool stops_at_length() const {
    return is(TrainerId::lightning) || (is(TrainerId::hf_trainer) && trains());
  }
  bool tolerates_drift() const { return is(TrainerId::hf_trainer) && epochs() == kMaxCount; }
  bool joins() const;
  /// kMaxCount if the trainer goes round the data until max_steps.
  Count epochs() const;
  Count epochs_of(const RowModel::Rank& rank) const;

  bool steps_after(const RowModel::Rank& rank, Count batch) const;
  bool syncs_on(const RowModel::Rank& rank, Count batch) const;
  Count optimizer_steps(const RowModel::Rank& rank) const;
  /// Whether the rank leaves the job after this epoch, for lack of data.
  bool gives_up(const RowModel::Rank& rank) const;
  bool spins(const RowModel::Rank& rank) const;

 private:
  const Scenario& scenario_;
};

class LoopModel {
 public:
  explicit LoopModel(const Scenario& scenario)
      : scenario_(scenario), rules_(scenario), ranks_(scenario.world_size) {}

  /// If `stalls` is set, a rank that has no batch waits for one for ever.
  void add_epoch(const std::vector<RowModel::Rank>& ranks, bool stalls, bool is_remainder);
  /// If `raises` is set, the loader raises on each rank that asks it for another epoch.
  void finish(bool raises);
  bool all_reached_max_steps() const;
  bool all_done() const;
  std::vector<Count> batches_taken() const;

  Outcome outcome() const { return walk(true); }
  /// The outcome if no rank raised or stalled.
  Outcome outcome_of_collectives() const { return walk(false); }

 private:
  struct Event {
    Activity what = Activity::exit;  ///< `batch` is a wait for the loader that never ends.
    Count rows = 0;
    std::optional<Count> epoch;  ///< Set if the collective mixes values of the batches.
  };
  struct Rank {
    std::vector<Event> events;
    std::vector<bool> synced;  ///< One entry for each batch so far.
    Count steps = 0;
    Count epochs = 0;
    bool is_done = false;
  };

  void add_epoch(Rank& rank, const RowModel::Rank& epoch, bool is_remainder);
  void add_forward(Rank& rank) const;
  void add_backward(Rank& rank, Count rows, bool syncs) const;
  void leave(Rank& rank) const;
  Outcome walk(bool with_failures) const;

  const Scenario& scenario_;
  LoopRules rules_;
  std::vector<Rank> ranks_;
  Count epoch_ = 0;
};

}  // namespace lockstep::fuzz

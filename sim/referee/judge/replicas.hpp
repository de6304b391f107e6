// Compares the weights that ranks hold, and the batches that partners are fed, step by step.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "sim/model/findings/finding.hpp"
#include "sim/referee/record/record.hpp"

namespace lockstep::referee {

/// Hashes that some ranks should agree on at each optimizer step.
class Agreement {
 public:
  /// Two ranks disagree if none of their hashes is the same.
  void see(Count rank, const std::vector<Count>& hashes, const Place& place);
  /// At the first step where two ranks disagreed. If `at_end`, their last steps are compared too.
  std::optional<Finding> finding(FindingId id, Cause cause, bool at_end) const;
  std::size_t ranks() const { return latest_.size(); }

 private:
  struct Seen {
    Count rank = 0;
    Count step = 0;
    std::vector<Count> hashes;
    Place place;
  };

  std::map<Count, Seen> recent_;  ///< By step, from the first rank to take it.
  std::map<Count, Seen> latest_;  ///< By rank.
  std::optional<std::pair<Seen, Seen>> first_difference_;
};

class Replicas {
 public:
  /// `group` reduces the gradients of these weights. Without one, no group is known to.
  void see_weights(Count rank, Count optimizer, std::optional<std::size_t> group, Count hash,
                   const Place& place) {
    weights_[{optimizer, group}].see(rank, {hash}, place);
  }
  /// Partners may differ in their batches if they then share one, or in their slices of one batch.
  void see_inputs(Count rank, std::size_t group, Count inputs, Count batch, const Place& place) {
    inputs_[group].see(rank, {inputs, batch}, place);
  }
  /// The script averages or broadcasts this optimizer's weights, so they may differ in between.
  void excuse(Count optimizer) { excused_.insert(optimizer); }

  std::optional<Finding> diverged(bool at_end) const { return first_among(true, at_end); }
  /// A fault only if the ranks share out the rows, and are not parts of one model.
  std::optional<Finding> never_synced() const { return first_among(false, false); }
  std::optional<Finding> partners_differ() const;
  /// Whether ranks kept equal weights, or shared them, though no group is known to sync them.
  bool are_copies() const;

 private:
  std::optional<Finding> first_among(bool synced, bool at_end) const;

  std::map<std::pair<Count, std::optional<std::size_t>>, Agreement> weights_;
  std::map<std::size_t, Agreement> inputs_;
  std::set<Count> excused_;
};

}  // namespace lockstep::referee

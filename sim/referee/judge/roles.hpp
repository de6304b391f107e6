// What the ranks are to each other: replicas of one model, parts of one, or neither.
#pragma once

#include <vector>

#include "sim/referee/record/attempt_record.hpp"

namespace lockstep::referee {

class Roles {
 public:
  /// The record must outlive this object.
  explicit Roles(const AttemptRecord& record);

  /// They exchange activations, and either hold different parts of a model or feed each other's
  /// layers.
  bool are_partners(Count one, Count other) const;
  /// A wrapper or the script combines their gradients, or they end with the same weights.
  bool train_one_model(Count one, Count other) const;

 private:
  bool are_linked(Linked::By by, Count one, Count other) const;
  /// Replicas under DDP that have experts of their own, and give their models the very same input.
  bool repeat_each_others_work(Count one, Count other) const;
  bool hold_different_parts(Count one, Count other) const;

  const AttemptRecord& record_;
  std::map<Linked::By, std::vector<Count>> labels_;  ///< Linked ranks have equal labels.
};

}  // namespace lockstep::referee

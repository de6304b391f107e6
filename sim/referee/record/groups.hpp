// Pairs the ranks' operations in each process group's order, and keeps only those not yet paired.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sim/referee/record/events.hpp"

namespace lockstep::referee {

/// The operations with which some ranks met, by rank.
using Meeting = std::map<Count, Operation>;

class Groups {
 public:
  explicit Groups(Count world_size) : ranks_(world_size) {}

  void declare(Count rank, const GroupMade& made);
  /// The index of a rank's group. Throws an InputError for one that it has not declared.
  std::size_t index_of(Count rank, Count number) const;
  const std::vector<Count>& members(std::size_t group) const { return groups_[group].members; }
  bool is_nccl(std::size_t group) const { return groups_[group].is_nccl; }

  void issue(Count rank, Operation operation);
  /// An operation that cannot complete on what has been issued so far, or else null.
  const Operation* open(Count rank, Count number) const;
  /// The ranks that have not done their part of an open operation.
  std::vector<Count> awaited(Count rank, Count number) const;
  /// The same, for the latest of a rank's open operations.
  std::vector<Count> awaited(Count rank) const;

  /// Each rank's operation at the first place where they do not fit. Ranks join it as they arrive.
  const Meeting& mismatch() const { return mismatch_; }
  /// The first meetings that fit, though they came from other lines or for other keys.
  const std::vector<Meeting>& unlike_meetings() const { return unlike_; }
  /// Where the ranks last began to meet from different lines, in collectives that still fit.
  const Meeting& parting() const { return parting_; }
  /// Two ranks that came to a collective on NCCL after unlike numbers of those of another group.
  const Meeting& opposite_orders() const { return opposite_orders_; }
  /// A rank's first operation that is still open, unless that only offers to receive.
  const Operation* left_open(Count rank) const;
  Count completed() const { return completed_; }

 private:
  struct Group {
    std::vector<Count> members;
    std::vector<std::deque<Count>> unpaired;  ///< Each member's operations, by number.
    std::optional<std::size_t> parts_at;      ///< The position in those of the mismatch.
    bool is_nccl = false;
    bool has_other_lines = false;  ///< Its latest meeting was of different lines.
  };
  struct Open {
    std::size_t group = 0;
    Operation operation;
    std::map<std::size_t, Count> issued_before;  ///< By the rank, to each group on NCCL.
  };
  struct Rank {
    std::map<std::size_t, Count> issued;
    std::map<Count, std::size_t> groups;
    std::map<Count, Open> open;
  };

  void pair_collective(Count rank, Group& group, const Operation& operation);
  void see_meeting(Group& group);
  void pair_transfer(Count rank, std::size_t group, const Operation& operation);
  const Operation& operation_of(Count rank, Count number) const {
    return ranks_[rank].open.at(number).operation;
  }

  std::vector<Rank> ranks_;
  std::vector<Group> groups_;
  std::map<std::tuple<std::string, std::vector<Count>>, std::size_t> named_;
  Meeting mismatch_;
  std::vector<Meeting> unlike_;
  Meeting parting_;
  Meeting opposite_orders_;
  Count completed_ = 0;
};

}  // namespace lockstep::referee

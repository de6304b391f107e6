// Pairs the ranks' operations in each process group's order, and keeps only those not yet paired.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sim/referee/judge/crossings.hpp"
#include "sim/referee/record/operation.hpp"

namespace lockstep::referee {

class Groups {
 public:
  explicit Groups(Count world_size) : ranks_(world_size) {}

  /// Each rank numbers its groups for itself. Equal names and members make them one group.
  void declare(Count rank, Count number, const std::string& name, std::vector<Count> members);
  /// The index of a rank's group. Throws an InputError for one that it has not declared.
  std::size_t index_of(Count rank, Count number) const;
  const std::vector<Count>& members(std::size_t group) const { return groups_[group].members; }

  void issue(Count rank, std::size_t group, Operation operation);
  /// An operation that cannot complete on what has been issued so far, or else null.
  const Operation* open(Count rank, Count number) const;
  /// The ranks that have not done their part of an open operation.
  std::vector<Count> awaited(Count rank, Count number) const;
  /// The same, for the latest of a rank's open operations.
  std::vector<Count> awaited(Count rank) const;

  /// Each rank's operation at the first place where they do not fit. Ranks join it as they arrive.
  const std::map<Count, Operation>& mismatch() const { return mismatch_; }
  const Crossings& crossings() const { return crossings_; }
  Count completed() const { return completed_; }

 private:
  struct Group {
    std::vector<Count> members;
    std::vector<std::deque<Count>> unpaired;  ///< Each member's operations, by number.
    std::optional<std::size_t> parts_at;      ///< The position in those of the mismatch.
  };
  struct Open {
    std::size_t group = 0;
    Operation operation;
  };
  struct Rank {
    std::map<Count, std::size_t> groups;
    std::map<Count, Open> open;
  };

  void pair_collective(Count rank, Group& group, const Operation& operation);
  void pair_transfer(Count rank, std::size_t group, const Operation& operation);
  const Operation& operation_of(Count rank, Count number) const {
    return ranks_[rank].open.at(number).operation;
  }

  std::vector<Rank> ranks_;
  std::vector<Group> groups_;
  std::map<std::tuple<std::string, std::vector<Count>>, std::size_t> named_;
  std::map<Count, Operation> mismatch_;
  Crossings crossings_;
  Count completed_ = 0;
};

}  // namespace lockstep::referee

// Which of the ranks' uses of files are sure to come before which others, by vector clocks.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <tuple>

#include "sim/referee/record/events.hpp"

namespace lockstep::referee {

/// For each rank, its uses whose index is under this number are known to be over.
using VectorClock = std::vector<std::size_t>;

struct OrderedUse : FileUse {
  /// Whether an earlier use, which has that index, was over before this one began.
  bool follows(const FileUse& earlier, std::size_t index) const {
    return earlier.rank == rank || (*known)[earlier.rank] > index;
  }

  std::shared_ptr<const VectorClock> known;
  Count steps = 0;  ///< The optimizer steps that the rank had taken.
};

class Ordering {
 public:
  explicit Ordering(Count world_size);

  void issue(Count rank, std::size_t group, std::span<const Count> members,
             const Operation& operation);
  void wait(Count rank, Count number);
  void use_store(Count rank, const StoreUse& use);
  void use_file(const FileUse& use, Count steps);

  /// In the order in which they were reported, which is before each began.
  const std::vector<OrderedUse>& uses() const { return uses_; }
  /// False if there were too many to keep.
  bool is_complete() const { return is_complete_; }

 private:
  /// What one collective, or one send, carries to those who receive from it.
  struct Carried {
    VectorClock clock;
    Count arrivals_left = 0;
  };
  struct Channel {
    std::deque<std::shared_ptr<Carried>> open;
    Count closed = 0;
    std::map<Count, Count> issued;
  };
  struct Rank {
    std::shared_ptr<const VectorClock> known;
    std::vector<std::shared_ptr<Carried>> arriving;
    std::map<Count, std::shared_ptr<Carried>> not_waited_for;
    std::set<std::string> locks;
    std::shared_ptr<Carried> any_send = std::make_shared<Carried>();
  };

  void learn(Count rank, const VectorClock& clock);
  void catch_up(Count rank);
  void tell(Count rank, VectorClock& clock);
  void find(Count rank, const std::string& path);

  std::vector<Rank> ranks_;
  /// By group, and for sends also by sender and receiver.
  std::map<std::tuple<std::size_t, Count, Count>, Channel> channels_;
  std::map<std::string, VectorClock> keys_;
  std::map<std::string, VectorClock> locks_;
  std::map<std::string, VectorClock> made_;  ///< What was over when each path appeared.
  std::vector<OrderedUse> uses_;
  bool is_complete_ = true;
};

}  // namespace lockstep::referee

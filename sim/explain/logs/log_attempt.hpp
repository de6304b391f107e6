// Gathers the clues of one attempt in one log, and works out which rank each is about.
#pragma once

#include <map>
#include <set>

#include "sim/explain/logs/launchers.hpp"

namespace lockstep::explain {

/// Its memory grows with the ranks, and not with the lines.
class LogAttempt {
 public:
  explicit LogAttempt(Count file) : file_(file) {}

  void add(const Clue& clue);

  /// Whether the clue tells of a failure of a rank or a launcher that has failed already.
  bool is_repeated_by(const Clue& clue) const;
  bool has_ended() const { return has_ended_; }

  Evidence finish() &&;

 private:
  /// An error whose line has no rank. It counts only if a launcher confirms it.
  struct ErrorWithoutRank {
    Speaker speaker;
    RankError error;
  };

  void note(const Clue& clue, const Waited& waited);
  void note(const Clue& clue, const Counted& counted);
  void note(const Clue& clue, const CalledFrom& called);
  void note(const Clue& clue, const Raised& raised);
  void note(const Clue& clue, const WasMissed& missed);
  void note(const Clue& clue, const Spoke& spoke);
  void note(const Clue& clue, const TaskEnded& ended);
  void note(const Clue& clue, const HasRanks& ranks);
  void note(const Clue& clue, const Node& node);
  void note(const Clue& clue, const RunsScript& script);
  void note(const Clue& clue, const Happened& happened);
  template <class OfLauncher>
  void note(const Clue& clue, const OfLauncher& statement) {
    launchers_.add(clue, statement);
  }

  void see_rank(Count rank, const Speaker& speaker);
  void see_trouble(std::string text, Citation from);
  bool is_after_timeout(Citation from) const { return first_timeout_ && *first_timeout_ < from; }
  void place_calls_without_prefix();
  bool has_lost_lines() const;
  void apply_exit(const Exit& exit);
  void apply_tasks();
  void record_error(Count rank, RankError error);

  Count file_;
  Evidence evidence_;
  Launchers launchers_;
  /// The calls of lines with `[Rank N]` and no `[rankN]:`, by N, which may not be global.
  std::map<Count, std::vector<Call>> by_group_rank_;
  std::map<std::string, ErrorWithoutRank> errors_without_rank_;  ///< The last for each label.
  std::map<Count, RankError> task_deaths_;
  std::set<Count> reporting_tasks_;      ///< These ended themselves with an error.
  std::map<Count, Count> rank_of_task_;  ///< It is -1 for a task that has several ranks.
  std::set<Count> reported_;             ///< These ranks have made a first report of a failure.
  std::set<Count> speakers_;             ///< These ranks have lines of their own.
  std::optional<Citation> first_timeout_;
  std::optional<Citation> cancellation_;
  bool has_wait_without_rank_ = false;
  bool has_ended_ = false;
};

}  // namespace lockstep::explain

// What the launchers of one attempt report about their processes.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/explain/logs/clues.hpp"

namespace lockstep::explain {

/// How a process ended, by the word of its launcher.
struct Exit {
  std::optional<Count> rank;
  Count local_rank = 0;
  Count status = 0;  ///< Negative for a signal.
  bool is_first = false;
  bool was_stopped = false;
  std::string label;
  Citation from;
};

class Launchers {
 public:
  void add(const Clue& clue, const Stopping& stopping);
  void add(const Clue& clue, const FailedFirst& failed);
  void add(const Clue& clue, const ListedRank& listed);
  void add(const Clue& clue, const ListedStatus& listed);
  void add(const Clue& clue, const ListedRootCause& listed);

  /// Whether this launcher has reported a first failure already.
  bool has_failed(const Speaker& speaker, const FailedFirst& failed) const;

  /// `ranks_seen` is one more than the highest rank in the file, or 0. Where a launcher's processes
  /// are as many, its local ranks are global.
  std::vector<Exit> exits(Count ranks_seen) const;
  std::set<Node> nodes(Count ranks_seen) const;

 private:
  /// Launchers on several nodes share one of these if their lines have no labels.
  struct Launcher {
    std::map<Count, Exit> exits;  ///< By process.
    std::set<Count> stopped;
    std::set<std::string> failed;
    Count failures = 0;
    std::optional<ListedRank> listed;
    bool lists_root_cause = false;

    /// The number of its processes, if it is one launcher and has named them all.
    Count processes() const;
    /// The global rank of its local rank 0, if it is one launcher and that is known.
    std::optional<Count> first_rank(Count ranks_seen) const;
  };

  Launcher& launcher_of(const Clue& clue);

  std::map<std::string, Launcher> by_label_;
  Count clues_ = 0;
};

}  // namespace lockstep::explain

// What one line of a log, or one traceback, can say. A log format turns text into these.
#pragma once

#include <variant>

#include "sim/explain/evidence.hpp"
#include "sim/explain/logs/log_line.hpp"

namespace lockstep::explain {

// Ranks.

/// The speaker waited in a call until it timed out, or until a peer had gone.
struct Waited {
  Call call;
  std::string group_title;
  bool is_first_report = false;  ///< A rank writes such a line only once for a call.
};

/// The speaker's counts of collectives in the default group.
struct Counted {
  Count enqueued = 0;
  Count completed = 0;
};

/// The user's line that issued the call which the speaker has just reported.
struct CalledFrom {
  Place place;
};

/// The speaker raised an error of its own. Without a rank, the error may have been caught.
struct Raised {
  std::string summary;
  Place place;
};

/// Another rank says that the speaker did not come to a barrier.
struct WasMissed {};

/// The speaker is a rank of the job.
struct Spoke {
  bool reports_failure = false;  ///< The line is a part of a traceback, or of an error in C++.
};

// Launchers.

/// A launcher is stopping one of its processes.
struct Stopping {
  Count process = 0;
};

/// A launcher names the first of its processes to fail. This ends an attempt on its node.
struct FailedFirst {
  std::string launcher;  ///< What tells it from the other launchers with its label, or empty.
  Count local_rank = 0;
  Count process = 0;
  Count status = 0;  ///< Negative for a signal.
};

/// torchrun's summary has a line with a process's ranks, and then one with its status.
struct ListedRank {
  Count rank = 0;
  Count local_rank = 0;
};
struct ListedStatus {
  Count process = 0;
  Count status = 0;
};
struct ListedRootCause {};

/// Slurm reports how a task ended.
struct TaskEnded {
  Count task = 0;
  std::string how;
  bool was_killed = false;
  bool has_reported = false;  ///< It ended itself, so it will have said why.
};

// The job.

struct HasRanks {
  Count count = 0;
  bool is_whole_job = false;  ///< Otherwise it may be the size of a group.
};

struct RunsScript {
  std::string path;
};

enum class JobEvent {
  starts,        ///< An attempt begins.
  ends,          ///< An attempt has failed.
  cancelled,     ///< The job is being stopped from outside, which ends its attempt.
  trouble,       ///< Something has failed, and the line does not say what caused it.
  sizes_differ,  ///< Two ranks gave one collective different sizes.
  other_groups,  ///< The job uses more than the default group.
  drops_lines,   ///< Whatever wrote the log leaves lines out.
};

struct Happened {
  JobEvent event = JobEvent::trouble;
  std::string text;
};

using Statement = std::variant<Waited, Counted, CalledFrom, Raised, WasMissed, Spoke, Stopping,
                               FailedFirst, ListedRank, ListedStatus, ListedRootCause, TaskEnded,
                               HasRanks, Node, RunsScript, Happened>;

struct Clue {
  Speaker speaker;
  Statement statement;
  Citation from;
};

inline bool tells_of(const Clue& clue, JobEvent event) {
  const auto* happened = std::get_if<Happened>(&clue.statement);
  return happened != nullptr && happened->event == event;
}

/// Whether a launcher reports that the attempt is over, at least on its own node.
inline bool ends_attempt(const Clue& clue) {
  return std::holds_alternative<FailedFirst>(clue.statement) ||
         std::holds_alternative<ListedStatus>(clue.statement) || tells_of(clue, JobEvent::ends) ||
         tells_of(clue, JobEvent::cancelled);
}

/// Collects the clues of one line.
struct Clues {
  void add(const Speaker& speaker, Statement statement) {
    all.push_back({speaker, std::move(statement)});
  }
  /// Adds a clue about a rank that the line names, unless no job has such a rank.
  void add_about(std::optional<Count> rank, Statement statement) {
    if (rank >= 0 && rank < kMostRanks) add({.rank = rank}, std::move(statement));
  }

  std::vector<Clue> all;
};

}  // namespace lockstep::explain

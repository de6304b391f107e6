// What `explain` concludes, as plain data. reports/ turns it into words.
#pragma once

#include <optional>
#include <vector>

#include "sim/base/names.hpp"
#include "sim/explain/evidence.hpp"
#include "sim/explain/input/input_files.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::explain {

enum class State {
  failed,  ///< It had an error of its own.
  behind,  ///< It is stuck in a collective that its peers have finished.
  idle,    ///< It has no collective open.
  quiet,   ///< It shows no wait, though the input does not cover all its groups.
  silent,  ///< The input does not say what it did.
  waiting,
};
constexpr auto names_of(State /*any*/) {
  return names("failed", "behind", "idle", "quiet", "silent", "waiting");
}

/// Ranks that ended in the same state.
struct RankRow {
  RankSet ranks;
  State state = State::silent;
  bool is_suspect = false;
  Call call;  ///< What they wait in. For idle ranks, it is the last that they finished.
  std::string group_title;
  RankError error;  ///< If they failed.
  Place place;
  RankSet waits_for;
  Citation from;  ///< For the first of the ranks.
};

/// The shape that the evidence has.
enum class Pattern {
  no_failure,
  // These show a cause.
  rank_failed,
  calls_differ,
  sizes_differ,
  deadlock,
  never_came,
  left_behind,
  // These do not.
  same_collective,
  several_absent,
  unclear_waits,
  no_waits,
};
constexpr auto names_of(Pattern /*any*/) {
  return names("no-failure", "rank-failed", "calls-differ", "sizes-differ", "deadlock",
               "never-came", "left-behind", "same-collective", "several-absent", "unclear-waits",
               "no-waits");
}

struct ExplainedAttempt {
  Verdict verdict() const {
    return finding                          ? Verdict::unsafe
           : pattern == Pattern::no_failure ? Verdict::safe
                                            : Verdict::unknown;
  }

  /// The ranks that its finding is about.
  const RankSet& ranks() const { return suspects.empty() ? involved : suspects; }

  Pattern pattern = Pattern::no_failure;
  std::optional<FindingId> finding;
  RankSet suspects;
  /// The ranks that failed, disagree or are absent. The suspects are among them.
  RankSet involved;
  RankSet waiting;
  RankSet unobserved;
  std::optional<Call> call;      ///< The one that the pattern is about.
  std::optional<Remark> remark;  ///< The line that shows the pattern, if no rank's does.
  std::vector<RankRow> rows;     ///< Suspects first, and then in the order of State.
  /// Where the input shows the cause, and the user's line. A silent suspect has neither, so those
  /// of a rank that waits for it are given.
  Citation from;
  Place place;
  std::string script;  ///< The job's script, if the input shows it.
  Count world_size = 0;
  bool knows_world_size = false;  ///< Otherwise the job may have more ranks.
};

struct Explanation {
  /// The latest attempt with a cause, or else the latest that failed.
  const ExplainedAttempt& main_attempt() const;
  /// A job is not called safe while a part of its input could not be read.
  Verdict verdict() const;

  std::vector<InputFile> files;
  std::vector<ExplainedAttempt> attempts;
};

}  // namespace lockstep::explain

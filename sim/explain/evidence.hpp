// What logs and dumps say about one attempt of a job, rank by rank. It judges nothing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/referee/record/events.hpp"

namespace lockstep::explain {

using referee::Place;

/// A higher number in the input is taken for damage.
inline constexpr Count kMostRanks = Count{1} << 18;

/// PyTorch's name for the group of all ranks.
inline constexpr std::string_view kDefaultGroup = "0";

/// Older releases give a group only a number that is each rank's own. It is named like "PG 5".
std::string local_group_name(std::string_view number);
bool is_local_group_name(std::string_view name);

/// Where the input says something.
struct Citation {
  Count file = -1;  ///< An index into the list of input files, or -1 if nothing says it.
  Count line = 0;   ///< It is 0 in a dump.
  friend auto operator<=>(const Citation&, const Citation&) = default;
};

/// A collective, a send or a receive that a rank has issued. Whatever is not known is empty.
struct Call {
  /// What shows the call. A later source tells more than an earlier one.
  enum class Source {
    unspecified,  ///< A line says that the rank waited, and not in what.
    counts,       ///< The rank has enqueued more collectives than it has completed.
    stack,        ///< A traceback ends in the call.
    watchdog,     ///< NCCL's watchdog describes it.
    dump
  };

  bool is_transfer() const { return kind == "send" || kind == "recv"; }
  /// Whether no rank can finish the call unless all have entered it. The root of a broadcast can.
  bool needs_every_rank() const {
    return kind.starts_with("all-") || kind == "reduce-scatter" || kind == "barrier";
  }
  /// The ranks of an all-to-all, a gather or a scatter may give different sizes.
  bool needs_equal_sizes() const {
    return kind.find("reduce") != kind.npos || kind == "all-gather" || kind == "broadcast";
  }

  Source source = Source::unspecified;
  std::string group;
  std::optional<Count> group_rank;  ///< The caller's rank within the group.
  Count group_size = 0;
  std::optional<Count> number;  ///< Its place in the group's order, from 1.
  std::string kind;             ///< As `kind_of_call` spells it.
  std::optional<Count> elements;
  std::string type;
  std::optional<Count> peer;  ///< The global rank at the other end of a transfer.
  Count waited_ms = 0;
  bool lost_peer = false;  ///< It ended with a broken connection, and not with a timeout.
  Place place;
  Citation from;
};

/// How far a rank has come in one process group.
struct GroupProgress {
  Count finished = 0;            ///< The number of the last collective that it has finished.
  std::vector<Call> latest;      ///< The last few of those, if a dump has them.
  bool may_have_failed = false;  ///< Its dump does not say whether that one ended well.
};

/// An error of a rank's own, as opposed to one that reports a peer's absence.
struct RankError {
  enum class Cause { exception, signal, slurm };

  Cause cause = Cause::exception;
  std::string name;  ///< Such as "KeyError", "SIGKILL" or "Out Of Memory".
  std::string summary;
  Place place;
  Citation from;
  bool is_late = false;  ///< Its file has another rank's timeout before it.
};

struct RankEvidence {
  std::vector<Call> open;  ///< Oldest first, so the rank stands in the first.
  std::map<std::string, GroupProgress, std::less<>> progress;
  std::optional<RankError> error;
  Citation from;  ///< What shows `progress`, or that the rank was missed.
  /// Its very last call, if its dump does not say whether that ended well. gloo's never do.
  std::optional<Call> last_in_doubt;

  bool has_dump = false;
  bool was_missed = false;   ///< A monitored barrier names it as absent.
  bool was_stopped = false;  ///< Its launcher ended it, after another rank had failed.
  /// It ended with an error, or began to report one. So if nothing shows why, lines are missing.
  bool should_have_report = false;
};

struct ProcessGroup {
  std::string title;           ///< Such as "TENSOR_MODEL_PARALLEL_GROUP".
  std::vector<Count> members;  ///< By rank within the group. Only dumps list them.
};

/// A line that shows a failure, and not whose it is.
struct Remark {
  std::string text;
  Citation from;
};

/// The ranks from `first` to `last` share a node.
struct Node {
  Count first = 0;
  Count last = 0;
  friend auto operator<=>(const Node&, const Node&) = default;
};

struct Evidence {
  bool shows_failure() const;
  /// The size of the job, if the input states it, or else the least that it can be.
  Count ranks_shown() const;
  /// Adds what another file says of the same attempt.
  void absorb(Evidence other);
  /// Whether both describe one rank in different ways, and so cannot be of the same attempt.
  bool contradicts(const Evidence& other) const;

  std::map<Count, RankEvidence> ranks;
  std::map<std::string, ProcessGroup, std::less<>> groups;
  std::set<Node> nodes;
  Count world_size = 0;        ///< It is 0 unless the input states it.
  Count least_world_size = 0;  ///< The job has at least so many ranks.
  std::string script;          ///< The file that a rank's traceback begins in.

  bool has_other_groups = false;  ///< A log shows that the job uses more than the default group.
  std::set<Count> files_missing_lines;       ///< Silence in these means nothing.
  std::optional<Remark> sizes_differ;        ///< gloo received more bytes than it had room for.
  std::optional<Remark> error_without_rank;  ///< An unidentified rank was the first to fail.
  std::optional<Remark> trouble;             ///< Any other sign that the job did not end well.
};

/// One spelling, such as "all-reduce", for `ALLREDUCE`, `nccl:all_reduce` and `all_reduce`. It is
/// empty for a batch of calls, whose kinds the name does not tell.
std::string kind_of_call(std::string_view name);

/// Whether a file of Python source belongs to an installed package, or to Python itself.
bool is_library_file(std::string_view path);

}  // namespace lockstep::explain

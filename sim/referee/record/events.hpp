// What a rank can be seen to do. The probe reports these from a live job, and `explain` reads them
// from logs and dumps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/base/arithmetic.hpp"
#include "sim/base/names.hpp"

namespace lockstep::referee {

/// A line of the user's own code.
struct Place {
  std::string file;
  Count line = 0;
  friend auto operator<=>(const Place&, const Place&) = default;
};

// Processes.

struct Started {
  Count rank = 0;
  bool is_adopted = false;  ///< The script started this process itself.
};

struct Reaped {
  Count child = 0;
  Count status = 0;  ///< Negative for a signal.
};

struct Ended {
  Count forwards = 0;
};

struct Failure {
  Count rank = 0;
  Place place;
  std::string summary;
  std::string traceback;
  std::string limit;       ///< What to try, if the cause is the rehearsal and not the job.
  std::string fidelity;    ///< A way of running the job again that may get past that limit.
  std::string refusal;     ///< The id of a finding, if a stand-in raised what a cluster would.
  Count status = 0;        ///< If the rank died with no report: as in Reaped.
  bool peer_left = false;  ///< A connection to another rank closed, so the cause is elsewhere.
};

/// The script says itself that it has another number of ranks than were started.
struct AsksShape {
  Count ranks = 0;
  Count nodes = 0;  ///< 0 if it does not say.
  std::string setting;
  Place place;
};

/// Events that need no details.
enum class Sign {
  meets,
  halt,
  goes_on,
  drained,
  joins,
  routes,
  stopped_early,
  start_over,
  is_launcher,
  wants_gpus
};
constexpr auto names_of(Sign /*any*/) {
  return names("meets", "halt", "goes_on", "drained", "joins", "routes", "stopped_early",
               "start_over", "is_launcher", "wants_gpus");
}

// Collectives.

/// Each rank numbers its groups for itself. Equal names and members make them one group.
struct GroupMade {
  Count number = 0;
  std::string name;
  std::vector<Count> members;
  bool is_nccl = false;
};

/// A collective, a send or a receive.
struct Operation {
  /// The name, with the sizes if `in_full`.
  std::string words(bool in_full) const;
  bool fits(const Operation& other) const {
    return shape == other.shape && (peer || kind == other.kind);
  }

  Count number = 0;  ///< Among its rank's operations.
  Count group = 0;
  std::string kind;
  std::string name;
  std::string shape;   ///< What all ranks must agree on: size, type, reduce operation and root.
  bool waits = true;   ///< The rank goes on only when it is done.
  bool blocks = true;  ///< Nor can another thread of the rank issue anything meanwhile.
  Place place;
  std::optional<Count> root;
  std::optional<Count> peer;  ///< Of a send or a receive. -1 receives from any rank.
  Count tag = 0;
  Count batch_of_transfers = 0;  ///< Equal for those that were issued together, and else 0.

  // Where the rank is in its training: by its loader's batches, or else by its forward passes.
  Count epoch = 0;
  Count batch = 0;
  Count forwards = 0;
  bool has_left_loop = false;

  Place forward;         ///< In a backward pass, the line whose forward pass led to this.
  std::string via;       ///< The part of a library that issued it.
  std::string guard;     ///< The innermost test of the rank on the way here.
  std::string handling;  ///< The exception that the rank was handling.

  /// For a reduction, a hash of the source that says what is reduced. It is 0 for gradients.
  std::optional<Count> meaning;
  std::vector<std::string> keys;
  bool is_zeros = false;
};

struct Waits {
  Count number = 0;
  bool blocks = true;
  Place place;
};

struct StoreUse {
  enum class Kind { waits, sets, has_got };
  Kind kind = Kind::waits;
  std::string key;
  Place place;
};

struct UsesGpu {
  Count group = 0;
  std::string gpu;  ///< As the node numbers them.
  Place place;
};

/// A line that leads to a collective, and stands behind a condition.
struct GuardedCall {
  Place place;
  Place collective;
  std::string operation;
  std::string guard;
  bool tests_step_or_rank = false;
  bool was_reached = false;
};

// Weights.

struct Linked {
  enum class By { gradients, activations, activations_between_layers };
  By by = By::gradients;
  std::vector<Count> ranks;
};

/// A sum of the bits of some weights. Those of a tensor's shards add up to its own.
using Checksum = std::uint32_t;

struct SetSum {
  Count set = 0;
  Checksum sum = 0;
};

/// All of one wrapper's parameters that have one layout, or else a single parameter.
struct WeightsDeclared {
  Count number = 0;
  Count name = 0;  ///< Equal on ranks that hold this shard of parameters of these names and shapes.
  std::string label;
  std::string wrapper;
  std::vector<Count> holders;  ///< The ranks that hold the same, by the wrapper's own layout.
  Checksum first = 0;
};

/// The script all-reduces this parameter's gradient itself.
struct WeightsReduced {
  Count number = 0;
  std::vector<Count> holders;
};

/// How activations of other ranks come to a parameter.
enum class Reach { none, gather, routed };
constexpr auto names_of(Reach /*any*/) { return names("none", "gather", "routed"); }

struct WeightsReached {
  Count number = 0;
  Reach how = Reach::none;
};

/// How far a rank has come.
struct Counts {
  Count batches = 0;
  Count fetched = 0;
  Count issued = 0;
  friend bool operator==(const Counts&, const Counts&) = default;
};

struct Stepped {
  bool is_of_job = true;       ///< False for a second optimizer on the same batch.
  std::vector<SetSum> before;  ///< Of the sets that have changed since their last step.
  std::vector<SetSum> after;
  bool is_finite = true;
  std::vector<double> rates;
  Place place;
  Counts counts;
  bool nears_end_of_pass = false;  ///< The first training pass has a length, and is not long over.

  std::optional<Count> inputs;  ///< A hash of the model's first input.
  Count batch = 0;              ///< A hash of the batch that it came from.
  std::vector<Count> partners;  ///< The ranks that a DTensor takes to have that same input.
};

/// The state of a job that is restarted, just before an optimizer step.
struct Snapshot {
  std::vector<SetSum> sums;
  Checksum optimizers = 0;
};

struct LastWeights {
  std::vector<SetSum> sums;
};

// Files.

struct FileUse {
  /// `find` ends a wait for a path. `touch` changes only its attributes.
  enum class Action {
    read,
    write,
    append,
    rename,
    remove,
    make_folder,
    make_link,
    touch,
    find,
    lock,
    unlock
  };
  Count rank = 0;
  Action action = Action::read;
  std::string path;
  std::string to;  ///< Of a rename.
  Place place;
  bool is_cache = false;  ///< A library that keeps a cache did it.
};
constexpr auto names_of(FileUse::Action /*any*/) {
  return names("read", "write", "append", "rename", "remove", "make_folder", "make_link", "touch",
               "find", "lock", "unlock");
}

// Rare events.

struct CouldStrike {
  std::string event;
  std::string detail;  ///< A signal's name, or the line that reads a clock.
  Count batch = 0;
  bool is_librarys = false;  ///< Only a library would react to it, so it is not tried.
};

struct Struck {
  Count rank = 0;
  Place place;
};

struct LineRun {
  Place place;
  bool is_after_event = false;
};

// The job and the rehearsal.

struct Setting {
  std::string name;
  std::string value;
};

/// After so many batches, the job's own trainer ends the job or its epoch.
struct BatchLimit {
  Count batches = 0;
};

struct StoodIn {
  std::string what;
};

struct Resized {
  std::string what;
  std::vector<Count> sizes;  ///< Real and new ones.
};

/// A reference run has logged all the rows of a loader.
struct ReadWhole {
  std::pair<Count, Count> loader;
};

using Event =
    std::variant<Started, Reaped, Ended, Failure, AsksShape, Sign, GroupMade, Operation, Waits,
                 StoreUse, UsesGpu, GuardedCall, Linked, WeightsDeclared, WeightsReduced,
                 WeightsReached, Stepped, Snapshot, LastWeights, FileUse, CouldStrike, Struck,
                 LineRun, Setting, BatchLimit, StoodIn, Resized, ReadWhole>;

}  // namespace lockstep::referee

// What the ranks of one attempt have done, and where each of them now stands. It judges nothing.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/referee/record/groups.hpp"
#include "sim/referee/record/ordering.hpp"

namespace lockstep::referee {

struct WeightSet : WeightsDeclared {
  struct Sample {
    Count step = 0;        ///< The optimizer steps of the job that came before.
    Checksum after = 0;    ///< Right after this one.
    Checksum settled = 0;  ///< By the next one, or by the end.
    bool is_finite = true;
  };

  Checksum latest() const {
    return last.value_or(samples.empty() ? first : samples.back().settled);
  }

  Reach reach = Reach::none;
  std::vector<Sample> samples;
  std::optional<Checksum> last;  ///< When the rank finished.
};

/// One optimizer step of the job, on one rank.
struct StepRecord {
  Counts counts;
  std::vector<double> rates;  ///< Of all its optimizers.
  bool reduced_gradients = false;
  std::optional<Count> inputs;
  Count batch = 0;
};

struct RankRecord {
  enum class Phase { unstarted, running, halted, finished, failed };

  Count steps() const { return std::ssize(step_records); }

  Phase phase = Phase::unstarted;
  Count process = 0;      ///< As the sandbox numbers it.
  int outer_process = 0;  ///< As the referee does.
  Place place;            ///< Of its latest report.
  std::optional<Count> waits_for;
  std::optional<std::string> waits_for_key;
  bool is_drained = false;
  Count issued = 0;
  Count forwards = 0;  ///< Known once it has finished.

  std::vector<StepRecord> step_records;
  Place step_place;
  bool has_reduced_gradients = false;  ///< Since its latest step.
  std::vector<WeightSet> weights;
  std::vector<Snapshot> snapshots;
  std::vector<Count> partners;
  std::vector<Count> joins;  ///< Its steps whenever it ran out under Join.
  bool routes = false;       ///< It passes activations on by all-to-all or send.

  std::vector<std::pair<std::size_t, Operation>> nccl_transfers;  ///< Each with its group.
  std::vector<std::pair<std::size_t, UsesGpu>> gpus;
  std::vector<GuardedCall> guarded_calls;
  std::vector<CouldStrike> could_strike;
  std::optional<Place> struck;
  std::vector<LineRun> lines;
};

/// What the probe has noted about the job as a whole.
struct JobFacts {
  bool has(std::string_view name) const { return settings.contains(name); }
  std::string of(std::string_view name) const {
    return has(name) ? settings.find(name)->second : "";
  }

  std::map<std::string, std::string, std::less<>> settings;
  std::set<std::string> stand_ins;
  std::map<std::string, std::set<Count>> resized;
  std::map<Linked::By, std::set<std::vector<Count>>> links;
  std::set<Sign> signs;
  std::optional<Count> batch_limit;  ///< The first BatchLimit.
};

class AttemptRecord {
 public:
  explicit AttemptRecord(Count world_size)
      : ranks(world_size), groups(world_size), files(world_size) {}

  /// These throw an InputError for what no job can have done.
  void take(std::string_view message_of_probe, int sender = 0);
  void take(Count rank, Event event);

  Count world_size() const { return std::ssize(ranks); }
  /// Whether nothing that has been issued can end the rank's wait.
  bool is_blocked(Count rank) const;
  /// Whether no rank will do anything more, provided that the blocked ones are really waiting.
  bool is_at_rest() const;
  bool has_fault() const { return !failures.empty() || !groups.mismatch().empty(); }
  /// The first failure that is not merely a closed connection, or null.
  const Failure* first_own_failure() const;
  Count count(RankRecord::Phase phase) const;
  Count most_steps() const;
  /// Whether the rehearsal, and not the job, chose where this attempt ended.
  bool was_stopped() const;
  /// The same, where the ranks did not go on to the end of the script.
  bool was_halted() const { return count(RankRecord::Phase::halted) > 0; }

  std::vector<RankRecord> ranks;
  /// If the script has started several sets of ranks, one after another, all but the last.
  std::vector<std::vector<RankRecord>> earlier_ranks;
  Groups groups;
  Ordering files;
  JobFacts facts;
  std::vector<Failure> failures;  ///< In the order in which they happened.
  std::optional<AsksShape> asks_shape;
  std::set<std::pair<std::string, bool>> changed;  ///< Paths, and whether with all below them.
  std::map<std::pair<Count, Count>, Count> loaders_read;  ///< In a reference run: by so many ranks.
  bool nears_end_of_pass = false;
  bool has_all_weights = true;  ///< False once there were too many checksums to keep.
  bool has_spawned = false;
  /// The process that started the ranks, while it runs, if the script starts its own.
  std::optional<Count> spawner;

 private:
  void start(const Started& started, Count process, int sender);
  void reap(const Reaped& reaped);
  void use_file(const FileUse& use, bool is_by_spawner);
  void fail(Failure failure);
  std::optional<Count> rank_of(Count process) const;
  WeightSet& set_of(Count rank, Count number);
  void require_ranks(const std::vector<Count>& list) const;

  // Each of these adds one kind of event of a running rank.
  void add(Count rank, Operation&& operation);
  void add(Count rank, const Waits& waits);
  void add(Count rank, const StoreUse& use);
  void add(Count rank, const Stepped& step);
  void add(Count rank, Sign sign);
  void add(Count rank, const AsksShape& asked);
  void add(Count rank, const WeightsDeclared& declared);
  void add(Count rank, const LastWeights& last);
  void go_on(Count rank, const Place& place);

  std::set<std::string> stored_keys_;
  std::size_t samples_ = 0;
};

}  // namespace lockstep::referee

// What the ranks of one start have reported, and where each of them now stands.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/referee/judge/replicas.hpp"
#include "sim/referee/record/groups.hpp"
#include "sim/referee/record/record.hpp"

namespace lockstep::referee {

struct Failure {
  Count rank = 0;
  Place place;
  std::string summary;
  std::string traceback;
  std::string limit;       ///< What to try, if the cause is the rehearsal and not the job.
  bool peer_left = false;  ///< A connection to another rank closed, so the cause is elsewhere.
};

struct RankState {
  enum class Phase { unstarted, running, halted, finished, failed };
  Phase phase = Phase::unstarted;
  Count process = 0;      ///< As the sandbox numbers it.
  int outer_process = 0;  ///< As the referee does.
  Place place;            ///< Of its latest report.
  std::optional<Count> waits_for;
  std::optional<std::string> waits_for_key;
  Count steps = 0;
};

/// What the probe has noted about the job.
struct JobFacts {
  std::map<std::string, std::string, std::less<>> settings;
  std::set<std::string> stand_ins;
  std::set<std::vector<Count>> replicas;  ///< Groups over which gradients are reduced.
  std::set<std::vector<Count>>
      partners;  ///< Groups that a device mesh names as parts of one model.

  bool has(std::string_view name) const { return settings.contains(name); }
  std::string of(std::string_view name) const {
    return has(name) ? settings.find(name)->second : "";
  }
};

class Watch {
 public:
  /// With `keeps_weights`, memory grows with the steps.
  explicit Watch(Count world_size, bool keeps_weights = false)
      : ranks(world_size), groups(world_size), keeps_weights_(keeps_weights) {}

  /// Throws an InputError for a message that the probe cannot have sent.
  void take(std::string_view message, int sender = 0);

  /// Whether nothing that has been issued can end the rank's wait.
  bool is_blocked(Count rank) const;
  /// Whether no rank will do anything more, provided that the blocked ones are really waiting.
  bool is_at_rest() const;
  bool has_fault() const { return !failures.empty() || !groups.mismatch().empty(); }
  Count count(RankState::Phase phase) const;

  std::vector<RankState> ranks;
  Groups groups;
  Replicas replicas;
  JobFacts facts;
  std::vector<Failure> failures;  ///< In the order in which they happened.
  /// Rank 0's weights before its first optimizer step, and after each, as hashes.
  std::vector<Count> weights;
  std::set<Count> saved_after;  ///< The optimizer steps after which a rank called torch.save.
  bool has_met = false;         ///< Some rank has begun to look for its peers.
  std::set<std::pair<std::string, bool>> changed;  ///< Paths, and whether with all below them.
  bool has_spawned = false;
  /// The process that started the ranks, while it runs, if the script starts its own.
  std::optional<Count> spawner;
  std::set<std::pair<Count, Count>> loaders_read;  ///< In a reference run, by site and number.

 private:
  void start(const Record& record, int sender);
  void reap(const Record& record);
  void take_from(Count rank, const std::string& kind, const Record& record);
  void take_step(Count rank, const Record& record);
  void take_fact(Count rank, const Record& record);
  void fail(Failure failure);
  std::optional<Count> rank_of(Count process) const;

  bool keeps_weights_;
  std::set<std::string> stored_keys_;
};

}  // namespace lockstep::referee

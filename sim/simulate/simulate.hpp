// Plays a job event by event: ranks, workers, read sessions, checkpoints, restarts and faults.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/base/progress.hpp"
#include "sim/simulate/engine/tracer.hpp"
#include "sim/simulate/ledger/ledger.hpp"

namespace lockstep::simulate {

inline constexpr Count kMaxSeeds = 1'000'000;
inline constexpr Count kDefaultSeeds = 100;

/// Ranks that are blocked alike when a job is stuck.
struct Wait {
  RankSet ranks;
  Activity in = Activity::gradients;
  Count epoch = 0;  ///< From 1, as is the step.
  Count step = 0;
  Tick since = 0;
  RankSet missing;  ///< Whom they wait for. Empty if it is their own loader.
};

struct RestartRecord {
  Count killed_after = 0;  ///< Optimizer steps.
  Count resumed_from = 0;
  JobShape shape;
  bool by_fault = false;
};

struct SimulationResult {
  Judgement judgement;
  Outcome outcome = Outcome::completed;

  /// Over the history that survives restarts, summed over epochs.
  std::vector<Count> steps;
  Count unread = 0;
  Count repeated = 0;

  Count count_requests = 0;
  std::vector<Wait> waits;
  RankSet exited;  ///< The ranks that had left a job that is stuck.
  std::vector<RestartRecord> restarts;
  std::vector<std::pair<Fault, Count>>
      faults;  ///< The kinds that were on, and how often each struck.

  Count events = 0;
  Tick time = 0;
  std::uint64_t hash = 0;  ///< Of the sequence of events.

  /// All of the above is of this seed: the first that fails, allowed or not, or else the first.
  Count seed = 0;
  Count seeds_run = 1;
  Count seeds_failed = 0;
  Count seeds_stuck = 0;
};

struct SimulationOptions {
  Policy policy;

  /// Runs, from the scenario's seed upward. They share the budget. See seeds_to_run.
  std::optional<Count> seeds;

  /// Counts optimizer steps, or seeds if there are several.
  Progress progress;

  /// Sees the run that the result is of.
  Tracer tracer;

  /// In place of the seed, for timings and faults.
  Choices* choices = nullptr;

  ResumeRule resume = remainder_by_rule;
};

/// Those that were asked for; else kDefaultSeeds where chance can decide the outcome, and else one.
Count seeds_to_run(const Job& job, std::optional<Count> asked);

/// Throws an InputError if a restart's shape is not one that the loader can take.
SimulationResult simulate_job(const Job& job, const SimulationOptions& options = {});

}  // namespace lockstep::simulate

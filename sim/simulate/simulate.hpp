// Simulates a job event by event: ranks, workers, read sessions, checkpoints, restarts and faults.
#pragma once

#include "sim/base/choices.hpp"
#include "sim/base/progress.hpp"
#include "sim/check/ledger/ledger.hpp"
#include "sim/check/restarts.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

inline constexpr Count kMaxSeeds = 1'000'000;
inline constexpr Count kDefaultSeeds = 100;

/// Ranks of a hung job that wait in the same activity.
struct Wait {
  RankSet ranks;
  Activity in = Activity::gradients;
  Count epoch = 0;  ///< The epoch, and the batch in `step`, count from 1.
  Count step = 0;
  Tick since = 0;
  RankSet missing;  ///< The ranks that they wait for. Empty if they wait for their own loader.
};

struct SimulationResult {
  Judgement judgement;
  Outcome outcome = Outcome::completed;

  /// Each rank's batches, and the row counts, over all epochs and without rolled-back work.
  std::vector<Count> steps;
  Count unread = 0;
  Count repeated = 0;

  Count most_unread = 0;  ///< This and the next are of the worst epoch.
  Count most_repeated = 0;
  Count count_requests = 0;
  std::vector<Wait> waits;
  RankSet exited;  ///< The ranks that had already exited when the job hung.
  std::vector<check::RestartRecord> restarts;
  std::vector<std::pair<Fault, Count>> faults;  ///< How often each enabled kind occurred.

  Count events = 0;
  Tick time = 0;
  std::uint64_t hash = 0;  ///< A hash of the sequence of events.

  /// The seed of the run described above: the first of those with the worst verdict.
  Count seed = 0;
  Count seeds_run = 1;
  Count seeds_failed = 0;
  Count seeds_stuck = 0;
};

struct SimulationOptions {
  Policy policy;

  /// The number of runs, from the scenario's seed upward. They share the budget. See seeds_to_run.
  std::optional<Count> seeds;

  /// Counts optimizer steps, or seeds if there are several.
  Progress progress;

  /// Receives the spans of the run that the result describes.
  Tracer tracer;

  /// If set, this replaces the seed as the source of timings and faults.
  Choices* choices = nullptr;

  check::ResumeRule resume = remainder_by_rule;
};

/// Returns `asked` if given, kDefaultSeeds if chance can change the verdict, or else 1.
Count seeds_to_run(const Job& job, std::optional<Count> asked);

/// Throws an InputError if a restart's shape is not one that the loader can take.
SimulationResult simulate_job(const Job& job, const SimulationOptions& options = {});

}  // namespace lockstep::simulate

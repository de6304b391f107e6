#include "sim/explore/reproduce/loop.hpp"

#include <iterator>
#include <set>

#include "sim/base/error.hpp"
#include "sim/check/checker.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {
namespace {

constexpr Count kMostRanksKept = 4;

constexpr KeySet kLoopKeys{Key::batch_size, Key::mode,        Key::batch_norm,
                           Key::needs_rows, Key::grad_accum,  Key::flush_accum,
                           Key::sync,       Key::has_buffers, Key::join,
                           Key::epoch_end,  Key::max_steps,   Key::broadcast_buffers};

/// Returns the distinct passes, of which the last repeats. The Loop applies `max_steps` itself.
std::vector<check::PassSummary> distinct_passes(Job job, const Policy& policy) {
  std::vector<check::PassSummary> passes;
  const auto add = [&] {
    const check::CheckResult result = check::check_job(job, policy);
    if (!result.counted && result.pass.loader.error.empty())
      bad_input("the job is too large to lay out within the budget: raise --budget");
    passes.push_back(result.pass);
  };
  const Count epochs = job.scenario().epochs;
  const std::vector<JobBatches> listed = job.scenario().batches_by_epoch;
  job.edit([](Scenario& scenario) {
    if (!scenario.endless) scenario.max_steps.reset();
    scenario.set(Key::epochs).epochs = 1;
  });
  add();
  if (epochs > 1 && job.checkpoint() != nullptr) {
    job.edit([](Scenario& scenario) { unset_key(scenario, Key::checkpoint); });
    add();
  }
  for (Count epoch = 1; epoch < std::min(epochs, std::ssize(listed)); ++epoch) {
    job.edit([&](Scenario& scenario) { scenario.batches_by_epoch = {listed[epoch]}; });
    add();
  }
  return passes;
}

const check::RankGroup& group_of(const check::PassSummary& pass, Count rank) {
  return *std::prev(std::ranges::upper_bound(pass.groups(), rank, {}, &check::RankGroup::first));
}

std::vector<Count> ranks_to_keep(const Scenario& scenario,
                                 const std::vector<check::PassSummary>& passes) {
  std::set<Count> kept;
  for (const check::PassSummary& pass : passes) {
    if (pass.groups().empty() || std::ssize(kept) >= kMostRanksKept) break;
    const auto keep_least = [&](auto measure) {
      kept.insert(std::ranges::min_element(pass.groups(), {}, measure)->first);
    };
    keep_least([](const check::RankGroup& group) { return group.stalls ? -1 : group.steps; });
    keep_least([](const check::RankGroup& group) { return -group.steps; });
    keep_least([&](const check::RankGroup& group) {
      return std::pair(first_crash(scenario, pass.batches(group)), group.steps);
    });
  }
  const Count wanted = scenario.world_size <= kMostRanksKept ? scenario.world_size : 2;
  for (Count rank = 0; std::ssize(kept) < wanted; ++rank) kept.insert(rank);
  return {kept.begin(), kept.end()};
}

/// Simulates one epoch to count each rank's batches, for a job whose batches depend on the data.
check::PassSummary drawn_pass(const Job& job, const Policy& policy) {
  Job once = job;
  once.edit([](Scenario& scenario) { scenario.set(Key::epochs).epochs = 1; });
  check::PassSummary pass;
  for (const Count batch_count : simulate::simulate_job(once, {policy, 1}).steps) {
    BatchSizes batches;
    append_batches(batches, job.shape().batch_size, batch_count);
    pass.add_rank(batches, std::nullopt);
  }
  if (pass.groups().empty()) bad_input("the job is too large to simulate within the budget");
  return pass;
}

}  // namespace

Count steps_in(std::span<const BatchRun> batches) {
  Count batch_count = 0;
  for (const BatchRun& run : batches) batch_count += run.count;
  return batch_count;
}

Count first_crash(const Scenario& scenario, std::span<const BatchRun> batches) {
  Count batch = 1;
  for (const BatchRun& run : batches) {
    if (scenario.mode == Mode::train && run.size < scenario.smallest_batch()) return batch;
    batch += run.count;
  }
  return kMaxCount;
}

Loop loop_of(const Job& job, const Policy& policy) {
  const Scenario& original = job.scenario();
  std::vector<check::PassSummary> passes = distinct_passes(job, policy);
  Loop loop{.loader_error = std::string(passes.front().loader.error)};
  if (!loop.loader_error.empty()) {
    passes.assign(1, {});
  } else if (original.depends_on_data()) {
    passes = {drawn_pass(job, policy)};
  }
  loop.ranks = ranks_to_keep(original, passes);

  Scenario& scenario = loop.scenario;
  for (const Key key : original.given& kLoopKeys) info(key).copy(original, scenario.set(key));
  scenario.set(Key::strategy).strategy = strategies::kExplicit.name;
  scenario.set(Key::epochs).epochs = original.epochs;
  for (const check::PassSummary& pass : passes) {
    JobBatches& ranks = scenario.batches_by_epoch.emplace_back(loop.ranks.size());
    for (Count rank = 0; rank < std::ssize(ranks) && !pass.groups().empty(); ++rank) {
      const check::RankGroup& group = group_of(pass, loop.ranks[rank]);
      ranks[rank].assign(pass.batches(group).begin(), pass.batches(group).end());
      if (group.stalls && &pass == &passes.front()) loop.stalled.push_back(rank);
    }
  }
  return loop;
}

Outcome outcome_of(const Loop& loop, Count budget) {
  constexpr Count kMostEpochsListed = 100'000;
  if (!loop.loader_error.empty()) return Outcome::crashed;
  if (!loop.stalled.empty()) return Outcome::stuck;
  Scenario scenario = loop.scenario;
  std::vector<JobBatches>& passes = scenario.batches_by_epoch;
  if (passes.size() == 1) {
    scenario.batches = std::exchange(passes, {}).front();
  } else if (scenario.epochs > kMostEpochsListed) {
    return Outcome::unknown;
  } else {
    passes.resize(scenario.epochs, JobBatches(passes.back()));
  }
  return simulate::simulate_job(Job(std::move(scenario)), {Policy{.budget = budget}, 1}).outcome;
}

}  // namespace lockstep::explore

#include "sim/explore/reproduce/small_job.hpp"

#include <iterator>
#include <set>

#include "sim/base/error.hpp"
#include "sim/check/checker.hpp"
#include "sim/model/loops/tracing.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/simulate/simulate.hpp"

namespace lockstep::explore {
namespace {

constexpr Count kMostRanksKept = 4;

constexpr KeySet kLoopKeys{Key::batch_size,
                           Key::mode,
                           Key::batch_norm,
                           Key::needs_rows,
                           Key::grad_accum,
                           Key::flush_accum,
                           Key::sync,
                           Key::has_buffers,
                           Key::join,
                           Key::epoch_end,
                           Key::max_steps,
                           Key::broadcast_buffers,
                           Key::trainer,
                           Key::wrapper,
                           Key::reshard_after_forward,
                           Key::find_unused_parameters,
                           Key::sync_batch_norm,
                           Key::eval_collective};

/// Returns the distinct passes, of which the last repeats. The SmallJob applies `max_steps` itself.
std::vector<check::PassSummary> distinct_passes(Job job, const Policy& policy) {
  std::vector<check::PassSummary> passes;
  const auto add = [&] {
    const check::CheckResult result = check::check_job(job, policy);
    if (!result.counted && result.pass.loader.error.empty())
      bad_input("the job is too large to lay out within the budget: raise --budget");
    passes.push_back(result.pass);
  };
  const Count epochs = job.loop().epochs;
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

std::vector<Count> ranks_to_keep(const Scenario& scenario,
                                 const std::vector<check::PassSummary>& passes,
                                 const Judgement& judgement) {
  std::set<Count> kept;
  for (const Finding& finding : judgement.findings) {
    if (finding.id == FindingId::collective_mismatch && finding.parting)
      kept.insert({finding.parting->one.rank, finding.parting->other.rank});
  }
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

SmallJob small_job_of(const Job& job, const Policy& policy) {
  const Scenario& original = job.scenario();
  std::vector<check::PassSummary> passes = distinct_passes(job, policy);
  SmallJob small{.loader_error = std::string(passes.front().loader.error)};
  const Judgement judgement = check::Checker().check_given_order(job, policy).judgement;
  if (const Finding* error = judgement.find(FindingId::loader_error);
      error != nullptr && error->detail == job.when_data_ends())
    small.loader_error = error->detail;
  if (!small.loader_error.empty()) {
    passes.assign(1, {});
  } else if (original.depends_on_data()) {
    passes = {drawn_pass(job, policy)};
  }
  small.ranks = ranks_to_keep(original, passes, judgement);

  Scenario& scenario = small.scenario;
  scenario.world_size = std::ssize(small.ranks);
  for (const Key key : original.given& kLoopKeys) info(key).copy(original, scenario.set(key));
  scenario.set(Key::strategy).strategy = strategies::kExplicit.name;
  if (!job.loop().goes_round()) scenario.set(Key::epochs).epochs = original.epochs;
  const check::PassSummary& usual = passes.back();
  if (job.loop().stops_at_length && !usual.groups().empty() &&
      usual.groups().front().declared_steps) {
    PerRank& lengths = scenario.set(Key::declared_steps).declared_steps.emplace();
    for (const Count rank : small.ranks)
      lengths.values.push_back(usual.group_of(rank).declared_steps.value_or(0));
  }
  for (const check::PassSummary& pass : passes) {
    JobBatches& ranks = scenario.batches_by_epoch.emplace_back(small.ranks.size());
    for (Count rank = 0; rank < std::ssize(ranks) && !pass.groups().empty(); ++rank) {
      const check::RankGroup& group = pass.group_of(small.ranks[rank]);
      ranks[rank].assign(pass.batches(group).begin(), pass.batches(group).end());
      if (group.stalls && &pass == &passes.front()) small.stalled.push_back(rank);
    }
  }
  return small;
}

std::optional<Job> as_job(const SmallJob& small) {
  constexpr Count kMostEpochsListed = 100'000;
  Scenario scenario = small.scenario;
  std::vector<JobBatches>& passes = scenario.batches_by_epoch;
  if (passes.size() == 1) {
    scenario.batches = std::exchange(passes, {}).front();
  } else if (scenario.epochs > kMostEpochsListed) {
    return std::nullopt;
  } else {
    passes.resize(scenario.epochs, JobBatches(passes.back()));
  }
  return Job(std::move(scenario));
}

Outcome outcome_of(const SmallJob& small, Count budget) {
  if (!small.loader_error.empty()) return Outcome::crashed;
  if (!small.stalled.empty()) return Outcome::stuck;
  const std::optional<Job> job = as_job(small);
  return job ? simulate::simulate_job(*job, {Policy{.budget = budget}, 1}).outcome
             : Outcome::unknown;
}

Trace trace_of(const Job& job, Count rank) {
  const Scenario& scenario = job.scenario();
  const Count listed = std::ssize(scenario.batches_by_epoch);
  std::vector<RankEpochs> epochs;
  for (Count epoch = 0; epoch < std::max<Count>(listed, 1); ++epoch) {
    const BatchSizes& batches = scenario.batches_in(epoch)[rank];
    RankEpochs& own = epochs.emplace_back(RankEpochs{.epochs = listed > 0 ? 1 : job.loop().epochs,
                                                     .batches = steps_in(batches),
                                                     .sizes = batches});
    if (scenario.declared_steps) own.length = scenario.declared_steps->of(rank);
  }
  Trace trace;
  trace_rank(job.loop(), epochs,
             collectives_of(job.loop()) | Calls{Activity::next_epoch, Activity::compute}, trace);
  return trace;
}

}  // namespace lockstep::explore

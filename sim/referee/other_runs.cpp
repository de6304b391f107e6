#include "sim/referee/other_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/referee/judge/row_names.hpp"
#include "sim/referee/judge_attempt.hpp"

namespace lockstep::referee {
namespace {

using namespace std::chrono_literals;

// A stream may be endless, so it is read only to some multiple of what the job took from it.
constexpr Count kFewestRows = 4096;
constexpr Count kMostRows = 4'000'000;
constexpr Count kMultiple = 8;
/// More ranks than this are not started only for a comparison.
constexpr Count kMostRanksToCompare = 16;

Count rows_to_read(const ScriptPass& pass) {
  Count batches = 0;
  for (const PassLog& log : pass.ranks)
    batches += pass.is_drained() || !log.is_drained ? log.delivered : log.used;
  return kMultiple * batches * pass.loader().batch_size.value_or(64);
}

}  // namespace

std::optional<Attempt> OtherRuns::play(Count ranks, AttemptPlan plan) {
  if (!result_.job.may_run_again()) result_.fall_short(Gap::needs_second_run);
  if (!result_.job.may_run_again() ||
      ranks > std::max(kMostRanksToCompare, own_.record.world_size()))
    return std::nullopt;
  plan.world_size = ranks;
  plan.is_real = false;
  plan.time = 10s + 2 * own_.record.world_size() * took_;
  const auto is_enough = plan.watching.is_enough;
  plan.watching.is_enough = [&](const AttemptRecord& record) {
    return record.has_fault() || (is_enough && is_enough(record));
  };
  std::optional<Attempt> attempt;
  try {
    attempt = stage_.play(std::move(plan));
  } catch (const NotStarted&) {
    attempt.reset();
  }
  const bool was_cut_off = !attempt || attempt->cutoff != Cutoff::none;
  if (const Cutoff cutoff = stage_.limits().cutoff(); was_cut_off && cutoff != Cutoff::none)
    judge_cutoff(cutoff, result_.job, result_);
  return attempt;
}

std::filesystem::path OtherRuns::read_loaders(Count ranks, const LoaderSettings& first) {
  AttemptPlan plan;
  Start& start = plan.start;
  start.reference_rows = kFewestRows;
  start.counts_shards = result_.job.wants_scenario || own_.start.shape != own_.start.asked;
  start.max_steps = own_.record.was_halted()
                        ? std::optional(own_.record.most_steps() * own_.record.world_size() + 1)
                        : std::nullopt;
  // The run goes on until it has shown this loader, and each later one that may need it.
  std::set<std::pair<Count, Count>> wanted{first.id};
  std::set<std::pair<Count, Count>> seen;
  for (const ScriptPass& pass : own_.passes) {
    if (!seen.insert(pass.loader().id).second || !pass.fits()) continue;
    start.reference_rows = std::clamp(rows_to_read(pass), start.reference_rows, kMostRows);
    const bool is_alike = pass.loader().is_stream || pass.loader().id.first == first.id.first;
    if (is_alike && seen.contains(first.id)) wanted.insert(pass.loader().id);
    if (pass.ranks.front().left_out > 0 && share_dataset(pass.with_rows()))
      start.indexed_loaders.push_back(pass.loader().id.first);
  }
  plan.watching.is_enough = [&](const AttemptRecord& record) {
    return std::ranges::all_of(wanted, [&](const auto& id) {
      return record.loaders_read.contains(id) && record.loaders_read.at(id) == ranks;
    });
  };
  const std::optional<Attempt> attempt = play(ranks, plan);
  if (!attempt) return {};
  // Only a run that was ended here could have shown more.
  if (plan.watching.is_enough(attempt->record)) ended_early_.insert(ranks);
  return attempt->start.folder;
}

const std::vector<PassLog>& OtherRuns::loader_on(Count ranks, const LoaderSettings& loader) {
  const auto [entry, is_new] = loaders_.try_emplace({ranks, loader.id});
  if (!is_new) return entry->second;
  const auto file_of = [&](Count rank) {
    return folders_[ranks] /
           fmt::format("whole-{}-{}-{}.jsonl", loader.id.first, loader.id.second, rank);
  };
  if (!folders_.contains(ranks) ||
      (!std::filesystem::exists(file_of(0)) && ended_early_.erase(ranks) > 0))
    folders_[ranks] = read_loaders(ranks, loader);
  for (Count rank = 0; rank < ranks && !folders_[ranks].empty(); ++rank) {
    PassLog log = read_pass_log(file_of(rank), true);
    log.rank = rank;
    if (!log.batches.empty()) entry->second.push_back(std::move(log));
  }
  return entry->second;
}

const std::vector<ScriptPass>* OtherRuns::job_on(Count ranks) {
  const auto [entry, is_new] = jobs_.try_emplace(ranks);
  if (is_new) {
    // Fewer ranks need more steps for the same rows.
    const Count world_size = own_.record.world_size();
    const Count steps = (own_.record.most_steps() + 1) * world_size *
                        (own_.record.was_halted() ? 1 : 2 * world_size);
    const std::optional<Attempt> attempt = play(ranks, {.start = {.max_steps = steps}});
    if (attempt && attempt->cutoff == Cutoff::none && !attempt->record.has_fault() &&
        (own_.record.was_halted() || !attempt->record.was_halted()))
      entry->second = attempt->passes;
  }
  return entry->second ? &*entry->second : nullptr;
}

}  // namespace lockstep::referee

#include "sim/referee/judge/history.hpp"

#include <algorithm>

#include "sim/referee/judge/row_tally.hpp"

namespace lockstep::referee {
namespace {

TrainedPass of_inputs(const AttemptRecord& record, Count first_step) {
  TrainedPass trained{.shape = {.ranks = record.world_size(), .global_batch = record.world_size()}};
  for (const RankRecord& rank : record.ranks) {
    trained.place = rank.step_place;
    for (Count step = 0; step < rank.steps(); ++step) {
      if (const auto inputs = rank.step_records[step].inputs)
        trained.by_step[first_step + step].push_back(*inputs);
    }
  }
  return trained;
}

TrainedPass of_pass(const ScriptPass& pass, const AttemptRecord& record, const RowNames& names,
                    Count first_step) {
  const std::vector<const PassLog*> counted = sharing_of(pass, names, record).counted;
  const Count ranks = std::ssize(counted);
  TrainedPass trained{
      .shape = {.is_over = !pass.ranks.front().is_drained &&
                           std::ranges::any_of(pass.ranks, &PassLog::is_over),
                .ranks = ranks,
                .global_batch = ranks * std::max<Count>(pass.loader().batch_size.value_or(1), 1),
                .accumulation = pass.accumulation()},
      .place = pass.ranks.front().place};
  for (const PassLog* log : counted) {
    trained.draws |= log->draws;
    for (const LoggedBatch& batch : log->batches) {
      if (!batch.step || (log->is_drained && *batch.step > log->last_step)) continue;
      names.add_ids(batch, trained.by_step[first_step + *batch.step]);
      if (batch.left_out > 0) trained.gap_step = first_step + *batch.step;
    }
  }
  return trained;
}

}  // namespace

EpochPart TrainedPass::part() const {
  EpochPart whole = shape;
  for (const auto& [step, ids] : by_step)
    whole.rows.insert(whole.rows.end(), ids.begin(), ids.end());
  return whole;
}

void History::add(const Played& attempt, const RowNames& names, Count first_step, bool lags) {
  const std::size_t before = passes.size();
  for (const ScriptPass& outline : attempt.passes) {
    if (outline.mode == Mode::train)
      passes.push_back(of_pass(outline.with_rows(lags), attempt.record, names, first_step));
  }
  if (passes.size() == before && attempt.record.most_steps() > 0) {
    passes.push_back(of_inputs(attempt.record, first_step));
    counts_batches = true;
  }
  roll_back(attempt.record.was_halted() ? first_step + attempt.record.most_steps() : kMaxCount);
  if (first_step > 0 && before < passes.size()) passes[before].shape.is_resumed = true;
}

void History::roll_back(Count steps) {
  for (TrainedPass& pass : passes)
    pass.by_step.erase(pass.by_step.lower_bound(steps), pass.by_step.end());
  std::erase_if(passes, [](const TrainedPass& pass) { return pass.by_step.empty(); });
}

std::vector<EpochPart> History::parts() const {
  std::vector<EpochPart> all;
  all.reserve(passes.size());
  for (const TrainedPass& pass : passes) all.push_back(pass.part());
  return all;
}

}  // namespace lockstep::referee

#include "sim/referee/judge/lost_rows.hpp"

#include <algorithm>

namespace lockstep::referee {
namespace {

/// The same epoch of the same loader in another run, or null.
const ScriptPass* counterpart(const ScriptPass& pass, const std::vector<ScriptPass>& passes) {
  const auto found = std::ranges::find_if(passes, [&](const ScriptPass& other) {
    return other.mode == pass.mode && other.epoch == pass.epoch &&
           other.loader().id.first == pass.loader().id.first;
  });
  return found == passes.end() ? nullptr : &*found;
}

/// Compares shares of the rows that were fetched, which a pass without its middle keeps.
Intent by_twice_the_ranks(const ScriptPass& pass, const RowTally& tally, Count world_size,
                          Comparisons& others) {
  const std::vector<ScriptPass>* passes = others.job_on(2 * world_size);
  const ScriptPass* other = passes == nullptr ? nullptr : counterpart(pass, *passes);
  if (other == nullptr || !other->fits())
    return passes == nullptr ? Intent::unknown : Intent::meant;
  if (other->ranks.front().left_out > 0 || pass.ranks.front().left_out > 0) return Intent::unknown;
  Count reads = 0;
  for (const PassLog& log : other->with_rows().ranks) reads += log.used_rows();
  return reads + 2 * pass.global_batch() <= tally.reads ? Intent::not_meant : Intent::meant;
}

}  // namespace

const PassLog* reference_for(const ScriptPass& pass, Count world_size, Comparisons& others) {
  const std::vector<PassLog>& alone = others.loader_on(1, pass.loader());
  if (!alone.empty()) return &alone.front();
  const std::vector<PassLog>& many = others.loader_on(2 * world_size, pass.loader());
  return !many.empty() && many.front().is_for_one_rank ? &many.front() : nullptr;
}

Intent intent_of_early_stop(const ScriptPass& pass, const RowTally& tally, Count world_size,
                            Comparisons& others) {
  const std::vector<ScriptPass>* passes = others.job_on(1);
  if (passes == nullptr) return by_twice_the_ranks(pass, tally, world_size, others);
  const ScriptPass* alone = counterpart(pass, *passes);
  if (alone == nullptr) return Intent::meant;
  // One rank needs more batches, so a limit on steps or on rows stops it too.
  const PassLog& log = alone->ranks.front();
  const bool reads_on = log.is_over() && log.last_used + 1 == log.delivered &&
                        log.used > std::ranges::max(pass.steps(world_size));
  return reads_on ? Intent::not_meant : Intent::meant;
}

Intent intent_of_skips(const ScriptPass& pass, const RowTally& tally, Count world_size,
                       Comparisons& others) {
  const std::vector<ScriptPass>* passes = others.job_on(1);
  if (passes == nullptr) return by_twice_the_ranks(pass, tally, world_size, others);
  const ScriptPass* alone = counterpart(pass, *passes);
  if (alone == nullptr) return Intent::unknown;
  // Where one rank would skip a batch, all ranks must skip theirs.
  const PassLog& log = alone->ranks.front();
  const Count skipped = (log.ended ? log.delivered : log.last_used + 1) - log.used;
  return tally.skipped <= skipped * pass.global_batch() ? Intent::meant : Intent::not_meant;
}

Count rows_left_over(const ScriptPass& pass, const Sharing& sharing, Count world_size,
                     Comparisons& others) {
  const std::vector<PassLog>& wholes = others.loader_on(world_size, pass.loader());
  Count left = 0;
  for (const PassLog* log : sharing.counted) {
    const auto whole = std::ranges::find(wholes, log->rank, &PassLog::rank);
    if (whole != wholes.end()) left += std::max<Count>(whole->rows() - log->used_rows(), 0);
  }
  return left;
}

std::optional<Count> rows_on_twice_the_ranks(const ScriptPass& pass, const RowNames& names,
                                             Count world_size, Comparisons& others) {
  const std::vector<PassLog>& wholes = others.loader_on(2 * world_size, pass.loader());
  if (wholes.empty() || !std::ranges::all_of(wholes, &PassLog::ended)) return std::nullopt;
  std::vector<Count> ids;
  Count unnamed = 0;
  for (const PassLog& log : wholes) {
    const std::vector<Count> own = names.ids(log);
    ids.insert(ids.end(), own.begin(), own.end());
    unnamed += log.rows() - std::ssize(own);
  }
  return std::ssize(bag_of(ids)) + unnamed;
}

}  // namespace lockstep::referee

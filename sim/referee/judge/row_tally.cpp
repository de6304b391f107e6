#include "sim/referee/judge/row_tally.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace lockstep::referee {
namespace {

/// Draws with fewer distinct rows than this may be equal by chance.
constexpr std::size_t kFewestCopiedRows = 8;

Count copied_reads(const std::vector<const PassLog*>& logs, const RowNames& names) {
  std::map<std::pair<Count, Count>, std::vector<Count>> draws;
  for (const PassLog* log : logs) {
    for (const LoggedBatch& batch : log->batches) {
      if (batch.step)
        names.add_ids(batch, draws[{log->rank, log->loader.is_stream ? batch.worker : 0}]);
    }
  }
  std::vector<std::vector<Count>> sorted;
  sorted.reserve(draws.size());
  for (auto& [reader, ids] : draws) sorted.push_back(std::move(ids));
  std::ranges::sort(sorted);
  Count copied = 0;
  for (std::size_t next = 1; next < sorted.size(); ++next) {
    const std::vector<Count>& shorter = sorted[next - 1];
    if (std::ranges::mismatch(shorter, sorted[next]).in1 == shorter.end() &&
        bag_of(shorter).size() >= kFewestCopiedRows)
      copied += std::ssize(shorter);
  }
  return copied;
}

bool overlap(const std::vector<Count>& one, const std::vector<Count>& sorted) {
  return std::ranges::any_of(one, [&](Count id) { return std::ranges::binary_search(sorted, id); });
}

std::optional<Allowance> why_alike(const ScriptPass& pass, const Roles& roles, Count one,
                                   Count other) {
  if (roles.are_partners(one, other)) return Allowance::partners;
  if (pass.mode != Mode::train) return Allowance::whole_validation;
  if (!roles.train_one_model(one, other)) return Allowance::separate_models;
  return std::nullopt;
}

/// The rows that the loops were given, and passed over.
std::vector<Count> skipped_ids(const std::vector<const PassLog*>& logs, const RowNames& names) {
  std::vector<Count> ids;
  for (const PassLog* log : logs) {
    for (const LoggedBatch& batch : log->batches_handed()) {
      if (!batch.step) names.add_ids(batch, ids);
    }
  }
  return ids;
}

}  // namespace

Sharing sharing_of(const ScriptPass& pass, const RowNames& names, const AttemptRecord& record) {
  const Roles roles(record);
  Sharing sharing{.readers = Readers(record.ranks.size(), -1)};
  // Ranks that each shuffle all the rows for themselves have read the same only by the end.
  const bool are_unfinished = !pass.loader().has_distributed_sampler() &&
                              std::ranges::none_of(pass.ranks, &PassLog::is_over);
  std::map<Count, std::vector<Count>> counted;
  for (const PassLog& log : pass.ranks) {
    std::vector<Count> ids = names.used_ids(log);
    std::ranges::sort(ids);
    sharing.readers[log.rank] = log.rank;
    std::optional<Allowance> excuse;
    for (const auto& [rank, theirs] : counted) {
      if (ids.empty() || excuse || (ids != theirs && !(are_unfinished && overlap(ids, theirs))))
        continue;
      excuse = why_alike(pass, roles, rank, log.rank);
      if (excuse || ids == theirs) sharing.readers[log.rank] = sharing.readers[rank];
    }
    if (excuse) {
      sharing.allowances.insert(*excuse);
    } else {
      sharing.counted.push_back(&log);
      counted.emplace(log.rank, std::move(ids));
    }
  }
  return sharing;
}

RowTally tally_rows(const std::vector<const PassLog*>& logs, const Expectation& expected) {
  const RowNames& names = expected.names;
  const std::vector<Count> skipped = skipped_ids(logs, names);
  RowTally tally;
  std::vector<Count> ids;
  std::vector<Count> middles;
  for (const PassLog* log : logs) {
    for (const LoggedBatch& batch : log->batches) {
      if (!batch.step) continue;
      tally.reads += batch.rows();
      names.add_ids(batch, batch.left_out > 0 && !skipped.empty() ? middles : ids);
    }
  }
  RowBag used = bag_of(ids);
  // A loop that picks among its batches would have picked among those that were left out too.
  for (const Count id : middles) tally.reads -= used.emplace(id, 1).second ? 0 : 1;
  tally.distinct = std::ssize(used);
  for (const auto& [id, times] : bag_of(skipped)) tally.skipped += used.contains(id) ? 0 : 1;

  const RowBag meant = bag_of(expected.rows);
  Count repeated = 0;
  for (const auto& [id, times] : used) {
    const Count again = times == 1 ? 0 : times - (meant.contains(id) ? meant.at(id) : 1);
    if (again <= 0) continue;
    repeated += again;
    tally.most_reads = std::max(tally.most_reads, times);
  }
  tally.repeated = repeated;
  // A row that the reference lacks is taken to stand for one that it has.
  const Count covered = names.by == RowNames::By::index ? tally.distinct : tally.reads - repeated;
  if (expected.total) tally.unread = std::max<Count>(0, *expected.total - covered);
  if (expected.is_sample && !expected.repeats_in_place) tally.copied = copied_reads(logs, names);
  if (names.by != RowNames::By::whole_row) return tally;

  // Whole rows can prove a repeat, and totals a loss, but neither can prove that there is none.
  if (expected.total) tally.unread = *expected.total - tally.reads;
  if (tally.unread <= 0) tally.unread.reset();
  if (repeated == 0 || expected.is_sample) tally.repeated.reset();
  return tally;
}

bool is_strided(const ScriptPass& pass, const Expectation& expected) {
  const RowNames& names = expected.names;
  RowBag positions;
  for (const Count id : expected.rows) positions.emplace(id, positions.size());
  const Count stride = std::ssize(pass.ranks) *
                       (pass.loader().is_stream ? std::max<Count>(pass.loader().workers, 1) : 1);
  return std::ranges::all_of(pass.ranks, [&](const PassLog& log) {
    std::set<Count> remainders;
    for (const Count id : names.ids(log))
      remainders.insert((names.by == RowNames::By::index ? id : positions[id]) % stride);
    return names.by != RowNames::By::whole_row &&
           std::ssize(remainders) * std::ssize(pass.ranks) <= stride;
  });
}

}  // namespace lockstep::referee

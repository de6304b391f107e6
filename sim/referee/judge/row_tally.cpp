#include "sim/referee/judge/row_tally.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace lockstep::referee {
namespace {

/// Shorter draws than this may be equal by chance.
constexpr std::size_t kFewestCopiedRows = 8;

/// Ranks with the same label are linked by these groups.
std::vector<Count> linked(const std::set<std::vector<Count>>& groups, Count world_size) {
  std::vector<Count> labels(world_size);
  std::iota(labels.begin(), labels.end(), 0);
  for (const std::vector<Count>& group : groups) {
    for (const Count rank : group)
      std::ranges::replace(labels, Count{labels[rank]}, Count{labels[group[0]]});
  }
  return labels;
}

Count copied_reads(const std::vector<const PassLog*>& logs, const RowNames& names) {
  std::set<std::vector<Count>> draws;
  Count copied = 0;
  for (const PassLog* log : logs) {
    std::map<Count, std::vector<Count>> by_reader;
    for (const LoggedBatch& batch : log->batches) {
      for (std::size_t row = 0; batch.step && row < batch.rows(); ++row)
        by_reader[log->loader.is_stream ? batch.worker : 0].push_back(names.id(batch, row));
    }
    for (const auto& [reader, ids] : by_reader) {
      if (bag_of(ids).size() >= kFewestCopiedRows && !draws.insert(ids).second)
        copied += std::ssize(ids);
    }
  }
  return copied;
}

}  // namespace

std::vector<const PassLog*> counted_ranks(const ScriptPass& pass, const RowNames& names,
                                          const Watch& watch) {
  const Count world_size = std::ssize(watch.ranks);
  const std::vector<Count> replicas = linked(watch.facts.replicas, world_size);
  const std::vector<Count> partners = linked(watch.facts.partners, world_size);
  const bool all_are_copies = watch.replicas.are_copies() && !watch.facts.has("model_parallel");
  const auto repeats = [&](Count one, Count other) {
    return pass.mode == Mode::train && partners[one] != partners[other] &&
           (all_are_copies || replicas[one] == replicas[other]);
  };
  std::vector<const PassLog*> counted;
  std::map<std::vector<Count>, Count> first_reader;
  for (const PassLog& log : pass.ranks) {
    std::vector<Count> ids = names.ids(log);
    std::ranges::sort(ids);
    const auto [first, is_new] = first_reader.emplace(std::move(ids), log.rank);
    if (is_new || repeats(first->second, log.rank)) counted.push_back(&log);
  }
  return counted;
}

RowTally tally_rows(const std::vector<const PassLog*>& logs, const RowNames& names) {
  RowTally tally;
  RowBag used;
  std::vector<Count> passed_over;
  for (const PassLog* log : logs) {
    std::vector<Count> unused;  // Rows count as passed over once a later batch is used.
    for (const LoggedBatch& batch : log->batches) {
      for (std::size_t row = 0; row < batch.rows(); ++row) {
        const Count id = names.id(batch, row);
        if (batch.step) {
          ++used[id];
          ++tally.reads;
        } else {
          unused.push_back(id);
        }
      }
      if (batch.step) std::ranges::copy(std::exchange(unused, {}), std::back_inserter(passed_over));
    }
  }
  for (const auto& [id, times] : bag_of(passed_over)) tally.filtered += used.contains(id) ? 0 : 1;

  RowBag expected = bag_of(names.expected);
  Count repeated = 0;
  for (const auto& [id, times] : used) {
    const Count again = times - std::max<Count>(expected[id], 1);
    if (again <= 0) continue;
    repeated += again;
    tally.most_reads = std::max(tally.most_reads, times);
  }
  // A row that the reference lacks is taken to stand for one that it has.
  if (names.total) tally.unread = std::max<Count>(0, *names.total - (tally.reads - repeated));
  tally.repeated = repeated;
  if (names.is_sample && !logs.empty() && !logs.front()->loader.repeats_in_place)
    tally.copied = copied_reads(logs, names);
  if (names.by != RowNames::By::whole_row) return tally;

  // Whole rows can prove a repeat, and totals a loss, but neither can prove that there is none.
  if (names.total) tally.unread = *names.total - tally.reads;
  if (tally.unread <= 0) tally.unread.reset();
  if (repeated == 0 || names.is_sample) tally.repeated.reset();
  return tally;
}

bool is_strided(const ScriptPass& pass, const RowNames& names) {
  RowBag positions;
  for (const Count id : names.expected) positions.emplace(id, positions.size());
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

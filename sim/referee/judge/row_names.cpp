#include "sim/referee/judge/row_names.hpp"

#include <algorithm>
#include <map>

namespace lockstep::referee {
namespace {

using By = RowNames::By;

template <class Field>
bool all_alike(const ScriptPass& pass, Field field) {
  const PassLog* first = nullptr;
  return std::ranges::all_of(pass.ranks, [&](const PassLog& log) {
    if (log.batches.empty() || (log.loader.dispatches && log.rank > 0)) return true;
    if (first == nullptr) first = &log;
    return &log == first || (field(log) && field(log) == field(*first));
  });
}

bool has_unfetched_rows(const PassLog& log) {
  return std::ranges::any_of(log.batches,
                             [](const LoggedBatch& batch) { return batch.left_out > 0; });
}

/// The fields that are the same in every reading, if they tell the reference's rows apart. All the
/// job's values of such a field are in the reference too. Where fetching draws no random numbers,
/// some of each rank's will do, since a job may have other rows than one rank has.
std::optional<RowNames> by_steady_fields(const ScriptPass& pass, const PassLog& whole) {
  if (whole.batches.empty() || whole.batches[0].fields.empty() || has_unfetched_rows(whole) ||
      std::ranges::any_of(pass.ranks, has_unfetched_rows))
    return std::nullopt;
  RowNames always_known{.by = By::fields};
  RowNames often_known{.by = By::fields};
  for (std::size_t field = 0; field < whole.batches[0].fields[0].size(); ++field) {
    const RowNames one{.by = By::fields, .fields = {field}};
    const RowBag known = bag_of(one.ids(whole));
    bool is_always = true;
    bool is_often = true;
    for (const PassLog& log : pass.ranks) {
      const Count found =
          std::ranges::count_if(one.ids(log), [&](Count id) { return known.contains(id); });
      is_always &= found == log.rows();
      is_often &= !log.draws && (found > 0 || log.rows() == 0);
    }
    if (is_always) always_known.fields.push_back(field);
    if (is_often) often_known.fields.push_back(field);
  }
  const std::size_t rows = bag_of(RowNames().ids(whole)).size();
  for (const RowNames& names : {always_known, often_known}) {
    if (!names.fields.empty() && bag_of(names.ids(whole)).size() == rows) return names;
  }
  return std::nullopt;
}

/// Whether ranks with different data, as when it is random and unseeded, still split one index.
bool split_one_index(const ScriptPass& pass, const PassLog* whole) {
  const LoaderSettings& loader = pass.loader();
  if (loader.is_stream || !all_alike(pass, [](const PassLog& log) { return log.loader.total; }) ||
      (whole != nullptr && whole->loader.total != loader.total))
    return false;
  std::vector<Count> indices;
  for (const PassLog& log : pass.ranks)
    std::ranges::copy(RowNames{By::index}.ids(log), std::back_inserter(indices));
  return loader.has_distributed_sampler() ||
         indices.size() - bag_of(indices).size() < pass.ranks.size();
}

RowNames names_for(const ScriptPass& pass, const PassLog* whole) {
  const PassLog& first = pass.ranks.front();
  // Slices of one table can look alike, but then one rank alone has more rows.
  const bool holds_slices =
      whole != nullptr && whole->data != first.data && whole->loader.total != first.loader.total;
  if (share_dataset(pass) && !holds_slices) return {By::index};
  if (const auto steady = whole != nullptr ? by_steady_fields(pass, *whole) : std::nullopt)
    return *steady;
  return {split_one_index(pass, whole) ? By::index : By::whole_row};
}

/// Whether one worker alone has a row more often than a whole job of one rank has.
bool a_reader_exceeds(const ScriptPass& pass, const RowNames& names, const RowBag& known) {
  for (const PassLog& log : pass.ranks) {
    std::map<Count, std::vector<Count>> by_worker;
    for (const LoggedBatch& batch : log.batches) names.add_ids(batch, by_worker[batch.worker]);
    for (const auto& [worker, ids] : by_worker) {
      for (const auto& [id, times] : bag_of(ids)) {
        if (!known.contains(id) || times > known.at(id)) return true;
      }
    }
  }
  return false;
}

bool each_comes_again_at_once(const std::vector<Count>& ids) {
  for (std::size_t at = 0; at + 1 < ids.size(); ++at) {
    if (ids[at] != ids[at + 1] && (at == 0 || ids[at] != ids[at - 1])) return false;
  }
  return ids.size() > 1;
}

}  // namespace

RowBag bag_of(const std::vector<Count>& ids) {
  RowBag bag(ids.size());
  for (const Count id : ids) ++bag[id];
  return bag;
}

void RowNames::add_ids(const LoggedBatch& batch, std::vector<Count>& ids) const {
  if (by == By::index && !batch.indices.empty()) {
    ids.insert(ids.end(), batch.indices.begin(), batch.indices.end());
    return;
  }
  for (const std::vector<Count>& row : batch.fields) {
    std::uint64_t mixed = 0;
    for (std::size_t field = 0; field < row.size(); ++field) {
      if (by != By::fields || std::ranges::count(fields, field) > 0)
        mixed = mixed * 0x9E3779B97F4A7C15 + static_cast<std::uint64_t>(row[field]);
    }
    ids.push_back(static_cast<Count>(mixed));
  }
}

std::vector<Count> RowNames::ids(const PassLog& log) const {
  std::vector<Count> all;
  for (const LoggedBatch& batch : log.batches) add_ids(batch, all);
  return all;
}

std::vector<Count> RowNames::used_ids(const PassLog& log) const {
  std::vector<Count> all;
  for (const LoggedBatch& batch : log.batches) {
    if (batch.step) add_ids(batch, all);
  }
  return all;
}

bool share_dataset(const ScriptPass& pass) {
  return !pass.loader().is_stream && all_alike(pass, [](const PassLog& log) { return log.data; });
}

Expectation expectation_of(const ScriptPass& pass, const PassLog* whole) {
  const LoaderSettings& loader = pass.loader();
  Expectation expected{.names = names_for(pass, whole), .is_sample = loader.replaces};
  if (expected.names.by == By::index &&
      all_alike(pass, [](const PassLog& log) { return log.loader.selection; }))
    expected.total = loader.total;
  if (whole == nullptr) return expected;

  std::vector<Count> rows = expected.names.ids(*whole);
  const RowBag known = bag_of(rows);
  const bool repeats = known.size() < rows.size();
  // A shuffle that drops a tail gives other rows in another epoch too, but under one global batch.
  expected.is_sample |= whole->redrawn > pass.global_batch();
  expected.is_sample |= repeats && (!whole->ended || a_reader_exceeds(pass, expected.names, known));
  expected.repeats_in_place = each_comes_again_at_once(rows);
  if (!whole->ended) return expected;
  expected.total = expected.names.by == By::index ? std::ssize(known) : whole->rows();
  expected.rows = std::move(rows);
  return expected;
}

}  // namespace lockstep::referee

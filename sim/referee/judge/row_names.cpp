#include "sim/referee/judge/row_names.hpp"

#include <algorithm>
#include <map>

namespace lockstep::referee {
namespace {

using By = RowNames::By;

/// Of an endless stream, this many rows show whether a field tells rows apart.
constexpr std::size_t kFirstRows = 16;

double distinct_share(const std::vector<Count>& ids) {
  return ids.empty() ? 1
                     : static_cast<double>(bag_of(ids).size()) / static_cast<double>(ids.size());
}

bool repeats_itself(const std::vector<Count>& ids) { return distinct_share(ids) < 0.95; }

template <class Field>
bool all_alike(const ScriptPass& pass, Field field) {
  const PassLog* first = nullptr;
  return std::ranges::all_of(pass.ranks, [&](const PassLog& log) {
    if (log.batches.empty() || (log.loader.dispatches && log.rank > 0)) return true;
    if (first == nullptr) first = &log;
    return &log == first || (field(log) && field(log) == field(*first));
  });
}

/// The least share, on any rank, of its rows that the reference has too.
double matching_share(const ScriptPass& pass, const RowNames& names, const PassLog& whole) {
  const RowBag known = bag_of(names.ids(whole));
  double least = 1;
  for (const PassLog& log : pass.ranks) {
    const RowBag own = bag_of(names.ids(log));
    if (own.empty()) continue;
    const auto found =
        std::ranges::count_if(own, [&](const auto& row) { return known.contains(row.first); });
    least = std::min(least, static_cast<double>(found) / static_cast<double>(own.size()));
  }
  return least;
}

/// The fields that tell rows apart and that random augmentation leaves alone, if there are any.
std::optional<RowNames> by_steady_fields(const ScriptPass& pass, const PassLog& whole) {
  if (whole.batches.empty() || whole.batches[0].fields.empty()) return std::nullopt;
  std::optional<RowNames> best;
  std::pair<double, double> best_shares{0.5, 1};
  const auto consider = [&](const RowNames& names) {
    std::vector<Count> ids = names.ids(whole);
    if (!whole.ended) ids.resize(std::min(ids.size(), kFirstRows));
    const std::pair shares{matching_share(pass, names, whole), distinct_share(ids)};
    if (shares.second > 0.5 && shares > best_shares) {
      best = names;
      best_shares = shares;
    }
    return shares.first == 1;
  };
  RowNames together{.by = By::fields};
  for (std::size_t field = 0; field < whole.batches[0].fields[0].size(); ++field) {
    if (consider({.by = By::fields, .fields = {field}})) together.fields.push_back(field);
  }
  if (together.fields.size() > 1) consider(together);
  return best;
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
  return std::ranges::count(loader.strategy, "torch-iterable") == 0 || !repeats_itself(indices);
}

bool a_reader_repeats_itself(const ScriptPass& pass, const RowNames& names) {
  for (const PassLog& log : pass.ranks) {
    std::map<Count, std::vector<Count>> by_worker;
    for (const LoggedBatch& batch : log.batches) {
      for (std::size_t row = 0; row < batch.rows(); ++row)
        by_worker[batch.worker].push_back(names.id(batch, row));
    }
    if (std::ranges::any_of(by_worker,
                            [](const auto& each) { return repeats_itself(each.second); }))
      return true;
  }
  return false;
}

}  // namespace

Count RowNames::id(const LoggedBatch& batch, std::size_t row) const {
  if (by == By::index && !batch.indices.empty()) return batch.indices[row];
  const std::vector<Count>& own = batch.fields[row];
  std::uint64_t mixed = 0;
  for (std::size_t field = 0; field < own.size(); ++field) {
    if (by != By::fields || std::ranges::count(fields, field) > 0)
      mixed = mixed * 0x9E3779B97F4A7C15 + static_cast<std::uint64_t>(own[field]);
  }
  return static_cast<Count>(mixed);
}

std::vector<Count> RowNames::ids(const PassLog& log) const {
  std::vector<Count> all;
  for (const LoggedBatch& batch : log.batches) {
    for (std::size_t row = 0; row < batch.rows(); ++row) all.push_back(id(batch, row));
  }
  return all;
}

RowBag bag_of(const std::vector<Count>& ids) {
  RowBag bag;
  for (const Count id : ids) ++bag[id];
  return bag;
}

bool share_dataset(const ScriptPass& pass) {
  return !pass.loader().is_stream && all_alike(pass, [](const PassLog& log) { return log.data; });
}

RowNames name_rows(const ScriptPass& pass, const PassLog* whole) {
  const PassLog& first = pass.ranks.front();
  // Slices of one table can look alike, but then one rank alone has more rows.
  const bool holds_slices =
      whole != nullptr && whole->data != first.data && whole->loader.total != first.loader.total;
  const bool is_shared = share_dataset(pass) && !holds_slices;
  const auto steady =
      !is_shared && whole != nullptr ? by_steady_fields(pass, *whole) : std::nullopt;
  RowNames names = steady.value_or(
      RowNames{is_shared || split_one_index(pass, whole) ? By::index : By::whole_row});

  const bool same_subset = all_alike(pass, [](const PassLog& log) { return log.loader.selection; });
  if (names.by == By::index && same_subset) names.total = first.loader.total;
  names.is_sample = first.loader.replaces;
  if (whole == nullptr) {
    names.is_sample |= !first.loader.reads_all && a_reader_repeats_itself(pass, names);
    return names;
  }
  std::vector<Count> expected = names.ids(*whole);
  names.is_sample |= repeats_itself(expected);
  if (!whole->ended) return names;
  names.total = std::ssize(expected);
  if (names.by == By::whole_row) return names;
  // A sampler that draws other rows in each run takes a sample, though without replacement.
  names.is_sample |= names.by == By::index && same_subset &&
                     matching_share(pass, names, *whole) < 0.75 &&
                     whole->loader.selection == first.loader.selection;
  names.expected = std::move(expected);
  return names;
}

}  // namespace lockstep::referee

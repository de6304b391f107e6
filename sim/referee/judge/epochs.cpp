#include "sim/referee/judge/epochs.hpp"

#include <algorithm>

#include "sim/referee/judge/row_names.hpp"

namespace lockstep::referee {
namespace {

/// A step limit cuts the epoch, so only the rows that both runs got to can be compared.
EpochFaults compare_beginnings(const EpochPart& uninterrupted, std::span<const EpochPart> parts,
                               bool has_same_shape) {
  std::vector<Count> wanted = uninterrupted.rows;
  std::vector<Count> rows = rows_of(parts);
  if (has_same_shape && rows.size() != wanted.size())
    return {rows.size() < wanted.size(), rows.size() > wanted.size()};
  const std::size_t common = std::min(rows.size(), wanted.size());
  rows.resize(common);
  wanted.resize(common);
  const bool repeats = bag_of(rows).size() < bag_of(wanted).size();
  // A later shuffle may well put other rows before the cut.
  if (parts.size() == 1 && !parts.back().is_resumed) return {repeats, repeats};
  const Count skipped = std::ssize(difference_of(wanted, rows).skipped);
  const bool loses =
      skipped >=
      (has_same_shape ? 1 : std::max(parts.back().global_batch, uninterrupted.global_batch));
  return {loses, loses};
}

/// Whether the rows that are lost all came right after the checkpoint. A tail comes at the end.
bool skips_ahead(const EpochPart& uninterrupted, const RowBag& found, Count done, Count reach) {
  const std::vector<Count>& order = uninterrupted.rows;
  return std::ssize(order) > done + 2 * reach &&
         std::all_of(order.begin() + done + reach, order.end(),
                     [&](Count id) { return found.contains(id); });
}

}  // namespace

RowDifference difference_of(std::vector<Count> expected, std::vector<Count> found) {
  std::ranges::sort(expected);
  std::ranges::sort(found);
  RowDifference difference;
  std::ranges::set_difference(expected, found, std::back_inserter(difference.skipped));
  std::ranges::set_difference(found, expected, std::back_inserter(difference.reread));
  return difference;
}

std::vector<Count> rows_of(std::span<const EpochPart> parts) {
  std::vector<Count> all;
  for (const EpochPart& part : parts) all.insert(all.end(), part.rows.begin(), part.rows.end());
  return all;
}

EpochFaults compare_epoch(const EpochPart& uninterrupted, std::span<const EpochPart> parts,
                          std::optional<Count> total) {
  const EpochPart& last = parts.back();
  const bool has_same_shape = std::ranges::all_of(parts, [&](const EpochPart& part) {
    return part.global_batch == uninterrupted.global_batch && part.ranks == uninterrupted.ranks;
  });
  if (!uninterrupted.is_over || !last.is_over)
    return compare_beginnings(uninterrupted, parts, has_same_shape);
  const std::vector<Count> rows = rows_of(parts);
  const RowBag found = bag_of(rows);
  const Count distinct = std::ssize(found);
  const Count wanted = std::ssize(bag_of(uninterrupted.rows));
  const Count repeats = std::ssize(rows) - distinct;
  const EpochFaults faults{distinct<wanted, repeats> std::ssize(uninterrupted.rows) - wanted};
  if (has_same_shape) return faults;

  const Count all = total.value_or(wanted);
  const Count rest = std::max<Count>(all - (std::ssize(rows) - std::ssize(last.rows)), 0);
  const Count lost = all - distinct;
  // A sampler either pads its last batch or drops it.
  const bool pads = repeats > 0 && repeats < last.global_batch;
  const bool is_tail = !pads && (lost < last.ranks || lost == rest % last.global_batch ||
                                 lost == rest % (last.global_batch * last.accumulation));
  const bool is_padding = repeats < last.ranks ||
                          repeats == ceil_div(rest, last.global_batch) * last.global_batch - rest;
  const Count done = std::ssize(rows) - std::ssize(last.rows);
  return {faults.loses && (!is_tail || skips_ahead(uninterrupted, found, done, last.global_batch)),
          faults.adds && !is_padding};
}

}  // namespace lockstep::referee

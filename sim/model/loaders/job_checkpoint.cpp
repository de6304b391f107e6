// Loads a checkpoint of "name:start" keys into a Job.
#include <fmt/core.h>

#include <map>
#include <stdexcept>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/loaders/job.hpp"

namespace lockstep::inline model {
namespace {

bool comes_before(const CheckpointKey& a, const CheckpointKey& b) {
  return a.source != b.source ? a.source < b.source : a.start < b.start;
}

/// Copies each key to every source of the same name, as a loader that keys by name does.
std::vector<CheckpointKey> shared_by_name(const Job& job, const std::vector<CheckpointKey>& keys) {
  std::map<std::string, std::vector<Count>> namesakes;
  for (Count source = 0; source < job.sources(); ++source)
    namesakes[job.source_name(source)].push_back(source);
  std::vector<CheckpointKey> shared;
  for (const CheckpointKey& key : keys) {
    for (const Count source : namesakes[job.source_name(key.source)]) {
      const Count rows = job.pass_rows()[source];
      if (key.start < rows) shared.push_back({source, key.start, std::min(key.last, rows - 1)});
    }
    Budget::hold<CheckpointKey>(shared.size());
  }
  return shared;
}

/// Marks the rows before each source's first key as consumed.
void assume_read_before_first(std::vector<CheckpointKey>& keys) {
  std::ranges::sort(keys, comes_before);
  const std::size_t real = keys.size();
  for (std::size_t i = 0; i < real; ++i) {
    const CheckpointKey key = keys[i];
    if (key.start > 0 && (i == 0 || keys[i - 1].source != key.source))
      keys.push_back({key.source, 0, key.start - 1});
  }
}

std::vector<Interval> consumed_by(std::vector<CheckpointKey> keys) {
  std::ranges::sort(keys, comes_before);
  std::vector<Interval> consumed;
  for (const CheckpointKey& key : keys) {
    if (!consumed.empty() && consumed.back().source == key.source &&
        consumed.back().end >= key.start) {
      consumed.back().end = std::max(consumed.back().end, key.last + 1);
    } else if (key.last >= key.start) {
      consumed.push_back({key.source, key.start, key.last + 1});
    }
  }
  return consumed;
}

}  // namespace

Remainder remainder_by_rule(const Job& job, std::vector<CheckpointKey> keys) {
  const CheckpointRule rule =
      job.checkpoint_rule() == CheckpointRule::fetched ? job.own_rule() : job.checkpoint_rule();
  if (rule == CheckpointRule::by_name) keys = shared_by_name(job, keys);
  if (rule == CheckpointRule::first_key) assume_read_before_first(keys);
  return {job.pass_rows(), keys};
}

void Job::load_checkpoint() {
  std::vector<std::string> names;
  names.reserve(sources());
  for (Count source = 0; source < sources(); ++source) names.push_back(source_name(source));
  // Results list `rows` in place of `data`, so they need the names to match the checkpoint's keys.
  if (!scenario_.files.empty()) scenario_.set(Key::sources).sources = names;

  ImportedCheckpoint imported;
  try {
    imported = import_checkpoint(names, scenario_.checkpoint);
  } catch (const std::invalid_argument& error) {
    bad_input("checkpoint: {}", printable(error.what()));
  }
  for (const auto& [source, start, last] : imported.keys) {
    if (start < 0 || last < start - 1 || last >= scenario_.rows[source]) {
      bad_input("checkpoint: {} has rows {} to {} as consumed, but that source has {} rows",
                in_quotes(fmt::format("{}:{}", names[source], start)), start, last,
                scenario_.rows[source]);
    }
  }
  std::vector<Interval> consumed = consumed_by(imported.keys);
  Count consumed_rows = 0;
  for (const Interval& rows : consumed) consumed_rows += rows.end - rows.start;
  checkpoint_ = std::make_shared<LoadedCheckpoint>(
      LoadedCheckpoint{imported.keys, std::move(imported.unmatched), std::move(consumed),
                       consumed_rows, remainder_by_rule(*this, imported.keys)});
}

}  // namespace lockstep::inline model

#include "sim/referee/judge/checkpoints.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

namespace lockstep::referee {
namespace {

bool is_a_save(const OrderedUse& use) {
  return !use.is_cache &&
         (use.action == FileUse::Action::write || use.action == FileUse::Action::rename);
}

/// Keeps the candidates that pass a test, unless none does.
void prefer(std::vector<Count>& candidates, const auto& test) {
  if (std::ranges::any_of(candidates, test)) std::erase_if(candidates, std::not_fn(test));
}

}  // namespace

std::vector<JobState> states_of(const AttemptRecord& record) {
  std::vector<JobState> states;
  for (std::size_t step = 0;; ++step) {
    JobState state;
    std::set<Count> names;
    for (const RankRecord& rank : record.ranks) {
      if (rank.snapshots.empty()) continue;
      if (step >= rank.snapshots.size()) return states;
      for (const auto& [set, sum] : rank.snapshots[step].sums)
        state.weights += names.insert(rank.weights[set].name).second ? sum : 0;
      state.optimizers.push_back(rank.snapshots[step].optimizers);
      if (step >= rank.step_records.size()) continue;
      if (!state.rates) state.rates.emplace();
      state.rates->push_back(rank.step_records[step].rates);
    }
    if (state.optimizers.empty()) return states;
    states.push_back(std::move(state));
  }
}

Timeline::Resumption Timeline::resumption_of(const AttemptRecord& restart) const {
  std::set<Count> read_steps;
  for (const OrderedUse& use : restart.files.uses()) {
    if (use.action != FileUse::Action::read || use.steps > 0) continue;
    // A checkpoint may have been written in a folder that was then renamed.
    for (std::filesystem::path path = use.path; path.has_relative_path();
         path = path.parent_path()) {
      const auto written = written_.find(path);
      if (written != written_.end() && written->second > 0) read_steps.insert(written->second);
    }
  }
  Resumption resumption;
  if (!read_steps.empty()) resumption.read_step = *read_steps.rbegin();
  const std::vector<JobState> own = states_of(restart);
  if (own.empty()) return {resumption.read_step.value_or(steps_), resumption.read_step, true};

  std::vector<Count> candidates;
  for (Count step = 0; step < std::ssize(states_); ++step) {
    if (states_[step].weights == own.front().weights) candidates.push_back(step);
  }
  resumption.has_its_weights = !candidates.empty();
  if (candidates.empty()) candidates.assign(read_steps.begin(), read_steps.end());
  if (candidates.empty()) candidates = {0};
  // Steps that leave the weights as they were, as in a warm-up from zero, look alike.
  prefer(candidates, [&](Count step) {
    return read_steps.contains(step) || (step == 0 && read_steps.empty());
  });
  prefer(candidates, [&](Count step) {
    return step < std::ssize(states_) && states_[step].optimizers == own.front().optimizers;
  });
  if (candidates.size() == 1) resumption.step = candidates.front();
  return resumption;
}

void Timeline::add(const AttemptRecord& attempt, Count kept) {
  states_.resize(kept);
  std::ranges::move(states_of(attempt), std::back_inserter(states_));
  steps_ = kept + attempt.most_steps();
  for (const OrderedUse& use : attempt.files.uses()) {
    if (is_a_save(use)) written_[use.to.empty() ? use.path : use.to] = kept + use.steps;
  }
}

bool saves_anything(const AttemptRecord& record) {
  return std::ranges::any_of(record.files.uses(),
                             [](const OrderedUse& use) { return is_a_save(use) && use.steps > 0; });
}

}  // namespace lockstep::referee

#include "sim/explain/logs/restarts.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::explain {
namespace {

constexpr std::size_t kMostHeld = 1 << 14;

/// Several nodes' logs, put one after another, look like restarts.
bool are_of_other_nodes(const Evidence& one, const Evidence& other) {
  const auto is_in_one = [&](const Node& node) {
    const auto next = one.nodes.lower_bound({node.first, 0});
    return next != one.nodes.end() && next->first == node.first;
  };
  return !one.nodes.empty() && !other.nodes.empty() && std::ranges::none_of(other.nodes, is_in_one);
}

}  // namespace

void Restarts::add(Clue clue) {
  if (!attempt_.has_ended()) return attempt_.add(clue);
  const bool is_next = attempt_.is_repeated_by(clue) || tells_of(clue, JobEvent::starts);
  const bool is_report = ends_attempt(clue);
  if (tells_of(clue, JobEvent::starts)) release_held();
  held_.push_back(std::move(clue));
  if (is_next) close_attempt();
  if (is_next || is_report || held_.size() == kMostHeld) release_held();
}

void Restarts::release_held() {
  for (const Clue& clue : held_) attempt_.add(clue);
  held_.clear();
}

void Restarts::close_attempt() {
  Evidence evidence = std::exchange(attempt_, LogAttempt(file_)).finish();
  if (!closed_.empty()) {
    if (!evidence.shows_failure()) return;
    Evidence& before = closed_.back();
    if (are_of_other_nodes(before, evidence)) return before.absorb(std::move(evidence));
    // A job may say only once how large it is.
    if (evidence.world_size == 0 && evidence.least_world_size <= before.world_size)
      evidence.world_size = before.world_size;
    if (!before.files_missing_lines.empty()) evidence.files_missing_lines.insert(file_);
  }
  closed_.push_back(std::move(evidence));
  if (closed_.size() > kMostAttempts) closed_.pop_front();
}

std::vector<Evidence> Restarts::finish() && {
  release_held();
  close_attempt();
  return {std::move_iterator(closed_.begin()), std::move_iterator(closed_.end())};
}

}  // namespace lockstep::explain

#include "sim/explain/logs/launchers.hpp"

#include <algorithm>
#include <utility>

namespace lockstep::explain {

Launchers::Launcher& Launchers::launcher_of(const Clue& clue) {
  // No job gives more than a few clues for each rank, and memory must not grow with a log.
  if (++clues_ % (8 * kMostRanks) == 0) by_label_.clear();
  return by_label_[clue.speaker.label];
}

void Launchers::add(const Clue& clue, const Stopping& stopping) {
  launcher_of(clue).stopped.insert(stopping.process);
}

void Launchers::add(const Clue& clue, const FailedFirst& failed) {
  Launcher& launcher = launcher_of(clue);
  ++launcher.failures;
  launcher.failed.insert(failed.launcher);
  Exit& exit = launcher.exits[failed.process];
  exit = {.rank = exit.local_rank == failed.local_rank ? exit.rank : std::nullopt,
          .local_rank = failed.local_rank,
          .status = failed.status,
          .is_first = true,
          .label = clue.speaker.label,
          .from = clue.from};
}

void Launchers::add(const Clue& clue, const ListedRank& listed) {
  launcher_of(clue).listed = listed;
}

void Launchers::add(const Clue& clue, const ListedRootCause& /*listed*/) {
  Launcher& launcher = launcher_of(clue);
  launcher.lists_root_cause = true;
  launcher.listed.reset();
}

void Launchers::add(const Clue& clue, const ListedStatus& listed) {
  Launcher& launcher = launcher_of(clue);
  const auto ranks = std::exchange(launcher.listed, std::nullopt);
  const bool is_root_cause = std::exchange(launcher.lists_root_cause, false);
  if (!ranks) return;
  const Exit whole{.rank = ranks->rank,
                   .local_rank = ranks->local_rank,
                   .status = listed.status,
                   .is_first = is_root_cause && launcher.failures == 0,
                   .label = clue.speaker.label,
                   .from = clue.from};
  // If the local ranks differ, the two lines are not of one process: lines were lost or mixed.
  Exit& exit = launcher.exits.try_emplace(listed.process, whole).first->second;
  if (exit.local_rank == ranks->local_rank) exit.rank = ranks->rank;
}

bool Launchers::has_failed(const Speaker& speaker, const FailedFirst& failed) const {
  const auto found = by_label_.find(speaker.label);
  return (!failed.launcher.empty() || !speaker.label.empty()) && found != by_label_.end() &&
         found->second.failed.contains(failed.launcher);
}

Count Launchers::Launcher::processes() const {
  if (failures != 1) return 0;
  const auto is_only_stopped = [&](Count process) { return !exits.contains(process); };
  return std::ssize(exits) + std::ranges::count_if(stopped, is_only_stopped);
}

std::optional<Count> Launchers::Launcher::first_rank(Count ranks_seen) const {
  if (failures > 1) return std::nullopt;
  std::set<Count> firsts;
  for (const auto& [process, exit] : exits) {
    if (exit.rank) firsts.insert(*exit.rank - exit.local_rank);
  }
  if (firsts.size() == 1) return *firsts.begin();
  return firsts.empty() && ranks_seen > 0 && ranks_seen <= processes() ? std::optional<Count>(0)
                                                                       : std::nullopt;
}

std::vector<Exit> Launchers::exits(Count ranks_seen) const {
  std::vector<Exit> all;
  for (const auto& [label, launcher] : by_label_) {
    const auto first_rank = launcher.first_rank(by_label_.size() == 1 ? ranks_seen : 0);
    for (const auto& [process, listed] : launcher.exits) {
      Exit& exit = all.emplace_back(listed);
      exit.was_stopped = launcher.stopped.contains(process);
      if (!exit.rank && first_rank && *first_rank + exit.local_rank < kMostRanks)
        exit.rank = *first_rank + exit.local_rank;
    }
  }
  std::ranges::sort(all, {}, &Exit::from);
  return all;
}

std::set<Node> Launchers::nodes(Count ranks_seen) const {
  std::map<Count, Count> last_by_first;
  const auto add_node = [&](Count first, Count last) {
    last_by_first[first] = std::max(last_by_first[first], std::min(last, kMostRanks - 1));
  };
  for (const auto& [label, launcher] : by_label_) {
    for (const auto& [process, exit] : launcher.exits) {
      if (exit.rank) add_node(*exit.rank - exit.local_rank, *exit.rank);
    }
    const auto first = launcher.first_rank(by_label_.size() == 1 ? ranks_seen : 0);
    if (first && launcher.processes() > 0) add_node(*first, *first + launcher.processes() - 1);
  }
  std::set<Node> all;
  for (const auto& [first, last] : last_by_first) all.insert({first, last});
  return all;
}

}  // namespace lockstep::explain

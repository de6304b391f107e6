#include "sim/explain/input/attempts.hpp"

#include <algorithm>

#include "sim/explain/logs/log_line.hpp"

namespace lockstep::explain {

void Attempts::add(const InputFile& file, std::vector<Evidence> attempts) {
  if (attempts.empty()) return;
  const Count folder = LogLine{{}, file.path}.number_after("attempt_", "/").value_or(kMaxCount);
  std::vector<Run>& runs = by_folder_[folder];
  auto run = std::ranges::find_if(
      runs, [&](const Run& each) { return !each.back().contradicts(attempts.back()); });
  if (run == runs.end()) run = runs.emplace(run);
  while (run->size() < attempts.size()) run->emplace_front();
  auto known = run->end() - std::ssize(attempts);
  for (Evidence& attempt : attempts) (known++)->absorb(std::move(attempt));
}

std::vector<Evidence> Attempts::finish() && {
  std::vector<Evidence> all;
  for (auto& [folder, runs] : by_folder_) {
    for (Run& run : runs) {
      // The launcher's own log, and dumps, lie outside the folders of the attempts.
      const bool is_of_last = folder == kMaxCount && &run == runs.data() && !all.empty() &&
                              !all.back().contradicts(run.back());
      while (is_of_last && all.size() < run.size()) all.emplace(all.begin());
      if (!is_of_last) all.resize(all.size() + run.size());
      auto known = all.end() - std::ssize(run);
      for (Evidence& attempt : run) (known++)->absorb(std::move(attempt));
    }
  }
  if (all.empty()) all.emplace_back();
  return all;
}

}  // namespace lockstep::explain

#include "sim/explain/input/attempts.hpp"

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/explain/logs/log_line.hpp"

namespace lockstep::explain {

namespace {

/// The N of the innermost folder `attempt_N` that the file lies in, or else kMaxCount.
Count attempt_folder_of(std::string_view path) {
  Count number = kMaxCount;
  constexpr std::string_view kStart = "attempt_";
  for (const std::string_view name : split(path.substr(0, path.rfind('/') + 1), '/')) {
    if (name.starts_with(kStart) && is_digits(name.substr(kStart.size())))
      number = LogLine{{}, name}.number_after(kStart).value_or(number);
  }
  return number;
}

/// Joins the last of `attempts` to the last of `known`, and so on backwards.
template <class List>
void absorb_from_last(std::deque<Evidence>& known, List& attempts) {
  while (known.size() < attempts.size()) known.emplace_front();
  auto next = known.end() - std::ssize(attempts);
  for (Evidence& attempt : attempts) (next++)->absorb(std::move(attempt));
}

}  // namespace

void Attempts::add(const InputFile& file, std::vector<Evidence> attempts) {
  if (attempts.empty()) return;
  std::vector<Run>& runs = by_folder_[attempt_folder_of(file.path)];
  auto run = std::ranges::find_if(
      runs, [&](const Run& each) { return !each.back().contradicts(attempts.back()); });
  if (run == runs.end()) run = runs.emplace(run);
  absorb_from_last(*run, attempts);
}

std::deque<Evidence> Attempts::finish() && {
  std::deque<Evidence> all;
  for (auto& [folder, runs] : by_folder_) {
    for (Run& run : runs) {
      // The launcher's own log, and dumps, lie outside the folders of the attempts.
      const bool is_of_last = folder == kMaxCount && &run == runs.data() && !all.empty() &&
                              !all.back().contradicts(run.back());
      if (!is_of_last) all.resize(all.size() + run.size());
      absorb_from_last(all, run);
    }
  }
  if (all.empty()) all.emplace_back();
  return all;
}

}  // namespace lockstep::explain

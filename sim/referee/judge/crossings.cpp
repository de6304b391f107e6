#include "sim/referee/judge/crossings.hpp"

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

/// The lines whose loops reduce one key on several ranks. Ranks that have no key in common, such as
/// each its own files, just add up all of them.
std::set<Count> lines_that_share_keys(const std::vector<Meeting>& meetings) {
  std::map<std::pair<Count, std::string>, Count> first_user;
  std::set<Count> lines;
  for (const Meeting& meeting : meetings) {
    for (const auto& [rank, operation] : meeting) {
      for (const std::string& key : operation.keys) {
        const Count line = operation.meaning.value_or(0);
        if (first_user.try_emplace({line, key}, rank).first->second != rank) lines.insert(line);
      }
    }
  }
  return lines;
}

}  // namespace

void judge_crossings(const AttemptRecord& record, Conclusions& conclusions) {
  const std::vector<Meeting>& meetings = record.groups.unlike_meetings();
  const std::set<Count> share_keys = lines_that_share_keys(meetings);
  std::optional<Finding> from_other_lines;
  for (const Meeting& meeting : meetings) {
    std::set<Count> lines;
    std::set<Count> lines_with_values;
    std::set<std::vector<std::string>> keys;
    for (const auto& [rank, operation] : meeting) {
      if (!operation.meaning) continue;
      lines.insert(*operation.meaning);
      keys.insert(operation.keys);
      if (!operation.is_zeros) lines_with_values.insert(*operation.meaning);
    }
    const auto crossed = [&](Cause cause) {
      return finding_at(FindingId::crossed_collectives, Severity::error, cause, meeting);
    };
    if (lines.size() == 1 && keys.size() > 1 && share_keys.contains(*lines.begin()))
      return conclusions.add(crossed(Cause::other_keys));
    if (lines_with_values.size() > 1 && !from_other_lines)
      from_other_lines = crossed(Cause::observed);
    if (lines.size() > 1 && lines_with_values.size() <= 1)
      conclusions.allowances.insert(Allowance::zeros);
  }
  if (from_other_lines) conclusions.add(*from_other_lines);
}

}  // namespace lockstep::referee

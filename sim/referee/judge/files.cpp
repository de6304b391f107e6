#include "sim/referee/judge/files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

using Action = FileUse::Action;

/// What a use does to one path. A rename takes one path away, and writes another.
struct Effect {
  bool reaches_below() const {
    return action == Action::rename || action == Action::remove || is_new_name;
  }
  bool needs_path() const { return action == Action::read || action == Action::rename; }

  std::size_t index = 0;  ///< Among the uses.
  Action action = Action::read;
  bool is_new_name = false;
};

class FileJudge {
 public:
  FileJudge(const std::vector<OrderedUse>& uses, Shape shape, Conclusions& conclusions)
      : uses_(uses), shape_(shape), conclusions_(conclusions) {}

  void judge() {
    for (const OrderedUse& use : uses_) {
      if (use.action == Action::write || use.action == Action::rename)
        writers_[use.action == Action::write ? use.path : use.to].insert(use.rank);
    }
    for (std::size_t index = 0; index < uses_.size(); ++index) {
      const OrderedUse& use = uses_[index];
      if (use.is_cache || use.action > Action::remove || use.action == Action::append) continue;
      add(use.path, {index, use.action});
      if (use.action == Action::rename) add(use.to, {index, Action::write, true});
    }
  }

 private:
  /// The latest effect of each kind by each rank is enough: if that is over, so are the earlier
  /// ones.
  using Effects = std::map<std::pair<Count, Action>, Effect>;

  void add(const std::string& path, Effect effect) {
    const OrderedUse& use = uses_[effect.index];
    std::vector<Effect> writes;
    const auto compare = [&](const std::string& other, bool is_above) {
      const auto found = by_path_.find(other);
      if (found == by_path_.end()) return;
      for (const auto& [key, earlier] : found->second) {
        if (is_above && !earlier.reaches_below()) continue;
        if (!use.follows(uses_[earlier.index], earlier.index))
          judge_pair(earlier, effect, other.size() > path.size() ? other : path);
        if (earlier.action == Action::write) writes.push_back(earlier);
      }
    };
    compare(path, false);
    for (std::size_t end = path.rfind('/'); end > 0 && end != path.npos;
         end = path.rfind('/', end - 1))
      compare(path.substr(0, end), true);
    if (effect.action == Action::read) judge_disks(writes, effect);
    for (auto below = by_path_.lower_bound(path + '/');
         effect.reaches_below() && below != by_path_.end() && below->first.starts_with(path + '/');
         ++below)
      compare(below->first, false);
    by_path_[path][{use.rank, effect.action}] = effect;
  }

  void judge_pair(const Effect& earlier, const Effect& later, const std::string& path) {
    if (earlier.action == Action::read && later.action == Action::read) return;
    const auto is_reader_only = [&](const Effect& effect) {
      const bool wrote_it =
          effect.action == Action::read && writers_[path].contains(uses_[effect.index].rank);
      return effect.needs_path() && !wrote_it;
    };
    const bool is_error = is_reader_only(earlier) || is_reader_only(later);
    const bool has_reader = earlier.action == Action::read || later.action == Action::read;
    report(FindingId::file_race, is_error ? Severity::error : Severity::warning,
           is_error || has_reader ? Cause::observed : Cause::two_writers, earlier, later, path);
  }

  void judge_disks(const std::vector<Effect>& writes, const Effect& read) {
    const auto node_of = [&](const Effect& effect) {
      return uses_[effect.index].rank / shape_.per_node();
    };
    const std::string& path = uses_[read.index].path;
    const auto is_local = [&](Count rank) { return rank / shape_.per_node() == node_of(read); };
    if (writes.empty() || std::ranges::count(writes, node_of(read), node_of) > 0 ||
        std::ranges::any_of(writers_[path], is_local))
      return;
    report(FindingId::needs_shared_disk, Severity::warning, Cause::observed, writes[0], read, path);
  }

  void report(FindingId id, Severity severity, Cause cause, const Effect& one, const Effect& other,
              const std::string& path) {
    const Finding* known = conclusions_.judgement.find(id);
    if (known != nullptr && known->severity >= severity) return;
    Finding finding(id, severity, cause);
    finding.detail = shown_path(path);
    const auto [first, second] =
        std::minmax(one.index, other.index,
                    [&](std::size_t a, std::size_t b) { return uses_[a].rank < uses_[b].rank; });
    for (const std::size_t index : {first, second}) {
      const OrderedUse& use = uses_[index];
      finding.ranks.add(use.rank);
      add_site(
          finding.sites, use.rank, use.place,
          fmt::format("{}s {}", name_of(use.action), use.path.substr(use.path.rfind('/') + 1)));
    }
    conclusions_.add(std::move(finding));
  }

  const std::vector<OrderedUse>& uses_;
  Shape shape_;
  Conclusions& conclusions_;
  std::map<std::string, Effects> by_path_;
  std::map<std::string, std::set<Count>> writers_;
};

/// Whether the crash is on a line of the race. If both of its ranks fail there, so does the winner,
/// and the cause is another.
bool comes_of(const Finding& crash, const Finding& race) {
  const auto is_on_line_of_race = [&](const Site& site) {
    return site.line > 0 && site.ranks.contains(crash.ranks.front()) &&
           std::ranges::any_of(race.sites, [&](const Site& use) {
             return use.line == site.line && use.file == site.file;
           });
  };
  const bool both_fail =
      crash.ranks.contains(race.ranks.front()) && crash.ranks.contains(race.ranks.back());
  return crash[Fact::restart] == race[Fact::restart] &&
         std::ranges::any_of(crash.sites, is_on_line_of_race) && !both_fail;
}

}  // namespace

void judge_files(const AttemptRecord& record, Shape shape, Conclusions& conclusions) {
  FileJudge(record.files.uses(), shape, conclusions).judge();
  if (!record.files.is_complete()) conclusions.fall_short(Gap::too_many_files);
  conclusions.shown[Check::files] = "No rank reads a file while another may be changing it.";
}

void fold_crash_into_race(Judgement& judgement) {
  std::vector<Finding>& findings = judgement.findings;
  const auto race = std::ranges::find(findings, FindingId::file_race, &Finding::id);
  const auto crash = std::ranges::find(findings, FindingId::rank_error, &Finding::id);
  if (race == findings.end() || race->severity != Severity::error || crash == findings.end() ||
      !comes_of(*crash, *race))
    return;
  race->traceback = std::move(crash->traceback);
  findings.erase(crash);
}

}  // namespace lockstep::referee

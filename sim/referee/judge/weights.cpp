#include "sim/referee/judge/weights.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/referee/judge/sites.hpp"

namespace lockstep::referee {
namespace {

using Ranks = std::vector<RankRecord>;
using Sample = WeightSet::Sample;

/// One copy of some weights, by rank. Ranks that read the same rows may each hold a part of it.
using Copy = std::map<Count, const WeightSet*>;

std::set<Checksum> sums_of(const Copy& copy, std::size_t index, Checksum Sample::*when) {
  std::set<Checksum> sums;
  for (const auto& [rank, set] : copy) sums.insert(set->samples[index].*when);
  return sums;
}

/// How some copies went apart and came together again.
struct Course {
  /// Whether each difference was ended by an averaging, as far as the run went.
  bool is_averaged() const { return !was_overwritten && apart <= longest_apart; }

  std::optional<std::size_t> first_apart;  ///< The first sample after which they stayed apart.
  std::size_t other = 1;                   ///< A copy that then differed from the first.
  Count averagings = 0;
  Count longest_apart = 0;
  Count apart = 0;               ///< Steps, at the end.
  bool was_overwritten = false;  ///< One copy replaced the others, whose work was lost.
};

Course course_of(const std::vector<Copy>& copies, Count steps_to_compare) {
  std::size_t samples = SIZE_MAX;
  for (const Copy& copy : copies) {
    for (const auto& [rank, set] : copy) samples = std::min(samples, set->samples.size());
  }
  Course course;
  for (std::size_t index = 0; index < samples; ++index) {
    const auto all_are_finite = [&](const Copy& copy) {
      return std::ranges::all_of(copy,
                                 [&](auto& each) { return each.second->samples[index].is_finite; });
    };
    if (copies[0].begin()->second->samples[index].step >= steps_to_compare ||
        !std::ranges::all_of(copies, all_are_finite))
      break;
    const auto first_with = [&](Checksum Sample::*when, const std::set<Checksum>& sums,
                                bool equal) {
      return std::ranges::find_if(
          copies, [&](const Copy& copy) { return (sums_of(copy, index, when) == sums) == equal; });
    };
    const auto differing =
        first_with(&Sample::after, sums_of(copies[0], index, &Sample::after), false);
    const std::set<Checksum> then = sums_of(copies[0], index, &Sample::settled);
    if (differing == copies.end() && course.apart == 0) continue;
    if (differing != copies.end() && first_with(&Sample::settled, then, false) != copies.end()) {
      if (!course.first_apart)
        std::tie(course.first_apart, course.other) = std::pair(index, differing - copies.begin());
      ++course.apart;
      continue;
    }
    const bool is_a_copy =
        differing != copies.end() && first_with(&Sample::after, then, true) != copies.end();
    course.was_overwritten |= is_a_copy && course.apart > 0;
    course.averagings += is_a_copy ? 0 : 1;
    course.longest_apart = std::max(course.longest_apart, std::exchange(course.apart, 0) + 1);
  }
  return course;
}

class WeightJudge {
 public:
  WeightJudge(const AttemptRecord& record, const Ranks& ranks, const Readers& readers,
              Conclusions& conclusions)
      : record_(record), ranks_(ranks), readers_(readers), conclusions_(conclusions) {}

  void judge() {
    find_first_join();
    std::map<Count, Copy> by_name;
    std::vector<Count> in_order;
    for (Count rank = 0; rank < std::ssize(ranks_); ++rank) {
      for (const WeightSet& set : ranks_[rank].weights) {
        if (!by_name.contains(set.name)) in_order.push_back(set.name);
        by_name[set.name].emplace(rank, &set);
      }
    }
    for (const Count name : in_order) {
      judge_by_layout(by_name[name]);
      judge_by_name(by_name[name]);
    }
    judge_partners();
  }

 private:
  void find_first_join() {
    for (std::size_t round = 0; steps_to_compare_ == kMaxCount; ++round) {
      std::set<Count> steps;
      for (const RankRecord& rank : ranks_)
        steps.insert(round < rank.joins.size() ? rank.joins[round] : kMaxCount);
      if (steps == std::set{kMaxCount}) return;
      if (steps.size() > 1) steps_to_compare_ = *steps.begin();
    }
    conclusions_.allowances.insert(Allowance::join);
  }

  void judge_by_layout(const Copy& holdings) {
    std::map<std::vector<Count>, std::vector<Copy>> by_holders;
    for (const auto& [rank, set] : holdings) {
      if (set->holders.size() > 1) by_holders[set->holders].push_back({{rank, set}});
    }
    for (const auto& [holders, copies] : by_holders) {
      if (copies.size() < 2) continue;
      const Course course = course_of(copies, steps_to_compare_);
      if (!course.first_apart) {
        judge_last_weights(copies);
      } else if (course.is_averaged() && course.averagings > 1) {
        conclusions_.allowances.insert(Allowance::averaging);
      } else {
        report(copies[0], copies[course.other], *course.first_apart, Cause::observed);
      }
    }
  }

  /// Some ranks may have taken steps that the others never took.
  void judge_last_weights(const std::vector<Copy>& copies) {
    const WeightSet& first = *copies[0].begin()->second;
    for (const Copy& copy : copies) {
      const WeightSet& own = *copy.begin()->second;
      const auto is_finite = [](const WeightSet& set) {
        return set.samples.empty() || set.samples.back().is_finite;
      };
      if (steps_to_compare_ == kMaxCount && own.last && first.last && own.last != first.last &&
          own.samples.size() != first.samples.size() && is_finite(own) && is_finite(first))
        return report(copies[0], copy, std::min(own.samples.size(), first.samples.size()),
                      Cause::unequal_updates);
    }
  }

  void judge_by_name(const Copy& holdings) {
    const WeightSet& first = *holdings.begin()->second;
    if (first.holders.size() >= holdings.size()) return;
    // Weights that last for one step are fitted to a batch, and are none of the model's.
    if (record_.most_steps() > 1 &&
        (first.samples.empty() || first.samples.front().step == first.samples.back().step))
      return;
    std::map<Count, Copy> by_rows;
    bool is_routed = false;
    for (const auto& [rank, set] : holdings) {
      const Count rows = readers_.empty() ? rank : readers_[rank];
      if (rows >= 0) by_rows[rows].emplace(rank, set);
      is_routed |= set->wrapper.empty() ? set->reach == Reach::routed : ranks_[rank].routes;
    }
    std::vector<Copy> copies;
    copies.reserve(by_rows.size());
    for (auto& [rows, copy] : by_rows) copies.push_back(std::move(copy));
    if (copies.size() < 2) return;
    const Course course = course_of(copies, steps_to_compare_);
    if (!course.first_apart) return;

    const WeightSet& other = *copies[course.other].begin()->second;
    const bool may_average_later = record_.was_stopped() && !course.was_overwritten &&
                                   course.averagings == 0 &&
                                   !record_.facts.links.contains(Linked::By::gradients);
    if (is_routed) {
      conclusions_.allowances.insert(Allowance::routed_weights);
    } else if (course.is_averaged() && course.averagings > 1) {
      conclusions_.allowances.insert(Allowance::averaging);
    } else if (course.is_averaged() || may_average_later) {
      conclusions_.fall_short(Gap::no_second_averaging);
    } else if (readers_.empty()) {
      conclusions_.fall_short(Gap::unknown_readers);
    } else if (first.reach == Reach::gather && first.first != other.first) {
      if (!conclusions_.has(Gap::weights_after_gather))
        conclusions_.fall_short(Gap::weights_after_gather, first.label);
    } else {
      report(copies[0], copies[course.other], *course.first_apart, Cause::never_synced);
    }
  }

  /// What else was seen to differ between two replicas.
  Cause cause_at(Count step, Count one, Count other, bool began_apart) const {
    const std::vector<StepRecord>& own = ranks_[one].step_records;
    const std::vector<StepRecord>& theirs = ranks_[other].step_records;
    if (step >= std::ssize(own) || step >= std::ssize(theirs)) return Cause::observed;
    if (own[step].rates != theirs[step].rates) return Cause::rates_differ;
    if (began_apart) return Cause::began_apart;
    return own[step].reduced_gradients ? Cause::observed : Cause::gradients_not_reduced;
  }

  void report(const Copy& one, const Copy& other, std::size_t index, Cause cause) {
    const auto [first, second] = std::minmax(*one.begin(), *other.begin());
    const WeightSet& set = *(first.second->samples.size() > index ? first : second).second;
    const Count step = set.samples[index].step;
    if (cause == Cause::observed) {
      const bool began_apart = index == 0 && first.second->first != second.second->first;
      cause = cause_at(step, first.first, second.first, began_apart);
      const bool is_unexplained = cause == Cause::observed || cause == Cause::gradients_not_reduced;
      if (is_unexplained && set.wrapper != "DDP")
        cause = set.wrapper == "FSDP" ? Cause::sharded_replicas : Cause::observed;
    }
    Finding finding(FindingId::replicas_diverge, Severity::error, cause);
    finding.with(Fact::optimizer_step, step + 1);
    finding.detail = set.wrapper.empty() ? set.label : set.wrapper;
    for (const Count rank : {first.first, second.first}) {
      finding.ranks.add(rank);
      add_site(finding.sites, rank, ranks_[rank].step_place, "optimizer step");
    }
    conclusions_.add(std::move(finding));
  }

  /// Partners may differ in their batches if they then share one, or in their slices of one batch.
  void judge_partners() {
    for (Count rank = 0; rank < std::ssize(ranks_); ++rank) {
      if (ranks_[rank].partners.empty()) continue;
      const Count first = std::ranges::min(ranks_[rank].partners);
      const std::vector<StepRecord>& own = ranks_[rank].step_records;
      const std::vector<StepRecord>& theirs = ranks_[first].step_records;
      for (std::size_t step = 0; step < std::min(own.size(), theirs.size()); ++step) {
        if (!own[step].inputs || !theirs[step].inputs || own[step].inputs == theirs[step].inputs ||
            (own[step].batch == theirs[step].batch && own[step].batch != 0))
          continue;
        Finding finding(FindingId::partners_differ, Severity::error, Cause::observed);
        finding.with(Fact::optimizer_step, static_cast<Count>(step) + 1);
        for (const Count each : {first, rank}) {
          finding.ranks.add(each);
          add_site(finding.sites, each, ranks_[each].step_place, "optimizer step");
        }
        return conclusions_.add(std::move(finding));
      }
    }
  }

  const AttemptRecord& record_;
  const Ranks& ranks_;
  const Readers& readers_;
  Conclusions& conclusions_;
  Count steps_to_compare_ = kMaxCount;
};

}  // namespace

Readers readers_by_inputs(const AttemptRecord& record) {
  Readers readers;
  std::map<Count, Count> first_with;
  for (const RankRecord& rank : record.ranks) {
    if (rank.step_records.empty() || !rank.step_records[0].inputs) return {};
    readers.push_back(
        first_with.emplace(*rank.step_records[0].inputs, readers.size()).first->second);
  }
  return readers;
}

void judge_weights(const AttemptRecord& record, const Readers& readers, Conclusions& conclusions) {
  for (const Ranks& ranks : record.earlier_ranks)
    WeightJudge(record, ranks, readers, conclusions).judge();
  WeightJudge(record, record.ranks, readers, conclusions).judge();
  if (!record.has_all_weights || record.facts.has("too_many_weights"))
    conclusions.fall_short(Gap::too_many_weights);
  if (record.most_steps() > 0)
    conclusions.shown[Check::weights] = "Replicas agree after each optimizer step.";
}

}  // namespace lockstep::referee

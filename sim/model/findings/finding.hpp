// Findings are plain data. reports/messages/ turns them into text.
#pragma once

#include <algorithm>
#include <array>
#include <lockstep/core/shape.hpp>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/enum_set.hpp"
#include "sim/base/names.hpp"
#include "sim/model/layout/band.hpp"
#include "sim/model/loops/matcher.hpp"

namespace lockstep::inline model {

enum class FindingId {
#define FINDING(id, name, family) id,
#include "sim/model/findings/findings.def"
#undef FINDING
};

constexpr auto names_of(FindingId /*any*/) {
  return std::to_array<std::string_view>({
#define FINDING(id, name, family) name,
#include "sim/model/findings/findings.def"  // NOLINT(readability-duplicate-include)
#undef FINDING
  });
}

using FindingIds = EnumSet<FindingId, kNames<FindingId>.size()>;

/// The kind of scenario that produces a finding. A `warning` is by default never an error.
enum class Family { pass, warning, run, resume, session, ring, script };

constexpr Family family_of(FindingId id) {
  constexpr std::array kFamilies{
#define FINDING(id, name, family) Family::family,
#include "sim/model/findings/findings.def"  // NOLINT(readability-duplicate-include)
#undef FINDING
  };
  return kFamilies[static_cast<std::size_t>(id)];
}

enum class Severity { warning, error };
constexpr auto names_of(Severity /*any*/) { return names("warning", "error"); }

/// The numbers that a finding may give as evidence. Steps and epochs count from 1; ranks, workers,
/// sources and rows from 0.
enum class Fact {
  step,
  epoch,
  restart,
  peer,
  source,
  row,
  rows,
  budget,
  max_reads,
  batches,
  needs_rows,
  steps,
  most_batches,
  declared_steps,
  requests,
  start,
  end,
  elements,
  call,
  round,
  peer_elements,
  contributions,
  optimizer_step,
  world_size,
};
constexpr auto names_of(Fact /*any*/) {
  return names("step", "epoch", "restart", "peer", "source", "row", "rows", "budget", "max_reads",
               "batches", "needs_rows", "steps", "most_steps", "declared_steps", "requests",
               "start", "end", "elements", "call", "round", "peer_elements", "contributions",
               "optimizer_step", "world_size");
}

/// Tells apart the ways in which one finding can arise, where they need different messages.
enum class Cause {
  plain,
  same_collectives,     ///< Batch counts differ, but accumulation hides it.
  fails_after_restart,  ///< The same, but only until the job restarts.
  tolerated_drift,      ///< Ranks go round the data on their own, and pair up whatever the epoch.
  joined,
  join_unproven,
  no_optimizer_step,  ///< There are batches, but too few for an optimizer step.
  never_ends,         ///< The same, and the trainer goes round until it has one.
  finished,           ///< The checkpoint had already consumed the pass.
  batch_limit,
  sampled,
  random_draws,  ///< The loader draws at random, so there is no count.
  trimmed,
  unused_length,
  stalls,
  seen_raising,  ///< A real loader was run, and raised.
  seen_unending,
  unmatched_key,
  unreached_restart,
  peer_left,
  restored,    ///< The session was opened before a restart, and nothing renews it.
  at_restore,  ///< The session had expired by the time that the job came back.

  refused,  ///< The ranks of a ring compared their sizes, and all gave up.
  overrun,  ///< A tile reaches outside its chunk, or a chunk outside the buffer.
  erased_credit,
  counted_twice,
  other_call,
  misplaced,      ///< Data landed on another element than the one it came from.
  observed,       ///< `run` saw it happen in the user's script, and so for all that follow.
  skipped_batch,  ///< The loaders gave as many batches, and a rank passed over some.
  circular_wait,
  other_keys,          ///< One loop reduces a dictionary's entries in another order on each rank.
  never_synced,        ///< No collective reduces the gradients of some parameters.
  forward_passes,      ///< No loader was seen, so batches were counted by these.
  never_awaited,       ///< A rank has finished with a collective that a peer never issued.
  transfers_in_order,  ///< NCCL would play sends and receives one after another.
  shared_gpu,
  rates_differ,  ///< This and the next four say what else was seen of replicas that differ.
  began_apart,
  gradients_not_reduced,
  sharded_replicas,
  unequal_updates,
  ordinary_tail,
  stops_early,        ///< The loop ends before its loader, though not on one rank.
  loop_skips,         ///< The loop passes over batches, though not on one rank.
  varies_with_ranks,  ///< Twice the ranks read another number of rows.
  stopped_together,
  counted_padding,
  leaves_torch,  ///< Gathered rows, with their padding, go where they cannot be followed.
  lost_rates,    ///< This and the next three say what a resume has not restored.
  lost_optimizer,
  lost_weights,
  other_weights,
  two_writers,
};

class RankSet {
 public:
  struct Range {
    Count first = 0;
    Count count = 0;
  };

  /// Ranks must be added in ascending order.
  void add(Count first, Count count = 1) {
    if (!ranges_.empty() && ranges_.back().first + ranges_.back().count == first) {
      ranges_.back().count += count;
    } else {
      ranges_.push_back({first, count});
    }
    size_ += count;
  }

  void clear() {
    ranges_.clear();
    size_ = 0;
  }

  Count size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Count front() const { return ranges_.front().first; }
  Count back() const { return ranges_.back().first + ranges_.back().count - 1; }
  bool contains(Count rank) const {
    return std::ranges::any_of(ranges_, [&](const Range& range) {
      return rank >= range.first && rank < range.first + range.count;
    });
  }
  const std::vector<Range>& ranges() const { return ranges_; }

 private:
  std::vector<Range> ranges_;
  Count size_ = 0;
};

/// A line of the user's script at which some ranks stand.
struct Site {
  RankSet ranks;
  std::string file;
  Count line = 0;
  std::string operation;
  enum class Role { stands, leads_there, event };
  Role role = Role::stands;
  std::string guard;  ///< The condition that the line stands behind, where that matters.
};

class Finding {
 public:
  Finding(FindingId of, Severity level, Cause why = Cause::plain)
      : id(of), severity(level), cause(why) {}

  Finding& with(Fact fact, Count value) {
    facts_.insert(fact);
    values_[static_cast<std::size_t>(fact)] = value;
    return *this;
  }

  EnumSet<Fact> facts() const { return facts_; }
  bool has(Fact fact) const { return facts_.contains(fact); }
  Count operator[](Fact fact) const {
    return has(fact) ? values_[static_cast<std::size_t>(fact)] : 0;
  }

  FindingId id;
  Severity severity;
  Cause cause;
  RankSet ranks;
  std::vector<SourceRows> intervals;
  std::vector<Site> sites;
  std::string traceback;
  std::string injected;  ///< The rare event that brought this out, as `--inject` places it.
  std::optional<double> idle_share;
  std::optional<Parting> parting;  ///< Where two ranks' collectives first differ.
  std::string detail;    ///< A key, a collective or a loader's error. It may be user text.
  bool allowed = false;  ///< The policy lowered this finding from an error to a warning.

 private:
  EnumSet<Fact> facts_;
  std::array<Count, kNames<Fact>.size()> values_;  // Read only where facts_ says it is set.
};

}  // namespace lockstep::inline model

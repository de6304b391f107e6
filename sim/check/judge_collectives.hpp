// Decides whether ranks stay in step, by matching their Traces over the whole job.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/check/pass_summary.hpp"
#include "sim/model/findings/judgement.hpp"
#include "sim/model/loaders/job.hpp"
#include "sim/model/loops/matcher.hpp"
#include "sim/model/loops/tracing.hpp"

namespace lockstep::check {

/// Consecutive epochs that make the same pass.
struct EpochGroup {
  const PassSummary* pass = nullptr;
  Count first = 0;
  Count epochs = 1;
};

/// Describes a pass whose ranks have unequal batch counts, as a warning.
Finding unequal_steps_finding(const Loop& loop, const PassSummary& pass);

/// Reuses its buffers from job to job.
class CollectiveJudge {
 public:
  explicit CollectiveJudge(Matcher matcher, Detail detail = Detail::rows)
      : matcher_(matcher), detail_(detail) {}

  /// A point from which all ranks may be restarted.
  struct Restart {
    TraceStart start;
    Count batches = 0;  ///< Those of the epoch that are done.
  };

  /// Adds `unequal-steps`, or `collective-mismatch` if ranks part although their counts are equal.
  /// With `from`, the epochs are those of one attempt of a restarted job.
  void judge(const Job& job, std::span<const EpochGroup> epochs, Budget& budget,
             Judgement& judgement, const std::optional<Restart>& from = {});

 private:
  bool gathers() const { return job_->loop().each_batch.contains(Activity::gather); }
  void find_distinct_ranks(Count reference);
  void trace(Count rank, Calls kept, const std::optional<Restart>& from, Trace& trace);
  /// Only a parting at which a rank is in one of `among` counts, or any if that is empty.
  std::optional<Parting> earliest(Calls kept, Calls among, const std::optional<Restart>& from);
  std::optional<Parting> parting(const std::optional<Restart>& from);
  std::optional<Parting> drift();
  void try_restarts(Finding& finding);
  void report_unequal_steps(const EpochGroup& first_uneven, Judgement& judgement);

  Matcher matcher_;
  Detail detail_;
  const Job* job_ = nullptr;
  std::span<const EpochGroup> epochs_;
  Budget* budget_ = nullptr;
  std::optional<Restart> from_;
  Count reference_ = 0;       // The rank that the others are compared with.
  std::vector<Count> ranks_;  // One rank of each other kind.
  std::vector<RankEpochs> rank_epochs_;
  Trace one_;
  Trace other_;
};

}  // namespace lockstep::check

// What a rehearsal of a script showed.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::referee {

struct PassResult {
  Mode mode = Mode::train;
  Count epoch = 1;
  std::vector<Count> steps;  ///< The batches that each rank used.
  std::optional<Count> unread;
  std::optional<Count> repeated;
  bool is_cut = false;  ///< The job stopped before its loaders ran out.
};

struct ResumeResult {
  Count skipped = 0;
  Count reread = 0;
};

/// The ways in which a rehearsal can fall short. reports/ has a sentence for each.
enum class Gap {
  no_loader,
  no_row_identity,
  no_reference,
  needs_second_run,
  too_many_rows,
  sample,
  step_limit,
  ended_early,
  no_optimizer_step,
  restarts_not_tried,
  resumed_from_scratch,
  unknown_checkpoint,
  resume_by_counts,
  one_hash_seed,
  newer_torch,
};

/// Which library's words the user needs.
enum class Framework { torch, accelerate, lightning, trainer };

struct RankStack {
  RankSet ranks;
  std::vector<std::string> frames;  ///< Innermost first.
};

struct ScriptResult {
  Judgement judgement;
  Outcome outcome = Outcome::completed;
  Count world_size = 0;
  Count collectives = 0;
  Count optimizer_steps = 0;
  std::vector<PassResult> passes;
  std::optional<ResumeResult> resume;
  std::set<Gap> gaps;

  Framework framework = Framework::torch;
  std::string torch_version;
  std::set<std::string> stand_ins;
  std::vector<std::string> written;  ///< In the sandbox, and since thrown away.
  std::vector<RankStack> stacks;     ///< Where the ranks were when the run was cut off.
  std::string failing_output;        ///< The end of what the first rank to fail had printed.

  /// If one was asked for, and `check` on it gives the batches and the verdict that were seen.
  std::optional<Scenario> scenario;
};

}  // namespace lockstep::referee

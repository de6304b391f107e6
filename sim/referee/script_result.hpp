// What a rehearsal of a job showed.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/model/scenario/scenario.hpp"
#include "sim/referee/script_job.hpp"

namespace lockstep::referee {

enum class Check { collectives, weights, rows, resume, files, rare_events };
constexpr auto names_of(Check /*any*/) {
  return names("collectives", "weights", "rows", "resume", "files", "rare-events");
}

enum class Allowance {
#define ALLOWANCE(id, name, sentence) id,
#include "sim/referee/judge/allowances.def"
#undef ALLOWANCE
};

enum class Gap {
#define GAP(id, check, blocks, sentence) id,
#include "sim/referee/judge/gaps.def"
#undef GAP
};

/// What any judge of a script's records can conclude.
struct Conclusions {
  void fall_short(Gap gap, std::string detail = "") { gaps.emplace(gap, std::move(detail)); }
  bool has(Gap gap) const {
    const auto found = gaps.lower_bound({gap, ""});
    return found != gaps.end() && found->first == gap;
  }
  /// Keeps the more severe of two findings of one id.
  void add(Finding finding) { judgement.absorb({{std::move(finding)}}); }
  void give_up(UnknownReason reason, std::string why);
  void absorb(Conclusions other);

  Judgement judgement;
  EnumSet<Allowance> allowances;
  std::set<std::pair<Gap, std::string>> gaps;
  /// For each check that was made, what it showed, should it find no error.
  std::map<Check, std::string> shown;
};

struct CheckStatus {
  enum class Status { passed, failed, not_checked, not_applicable };
  Status status = Status::not_applicable;
  std::string reason;  ///< Empty for a check that failed, since its findings say why.
};
constexpr auto names_of(CheckStatus::Status /*any*/) {
  return names("passed", "failed", "not-checked", "not-applicable");
}

/// Whether the ranks got as far as they were let.
inline bool has_ended(Outcome outcome) {
  return outcome == Outcome::completed || outcome == Outcome::drifted;
}

struct PassResult {
  Mode mode = Mode::train;
  Count epoch = 1;
  std::vector<Count> steps;  ///< The batches that each rank used.
  std::optional<Count> unread;
  std::optional<Count> repeated;
  bool is_cut = false;  ///< The job stopped before its loaders ran out.
  Count left_out = 0;   ///< The batches of each rank that the rehearsal left out of its middle.
};

struct ResumeResult {
  Count skipped = 0;
  Count reread = 0;
};

/// Which library's words the user needs.
enum class Framework { torch, accelerate, lightning, trainer };

struct RankStack {
  RankSet ranks;
  std::vector<std::string> frames;  ///< Innermost first.
};

struct ScriptResult : Conclusions {
  ScriptJob job;
  Outcome outcome = Outcome::unknown;
  std::map<Check, CheckStatus> checks;
  Count launches = 0;
  Count world_size = 0;
  Count asked_world_size = 0;
  Count collectives = 0;
  Count optimizer_steps = 0;
  std::vector<PassResult> passes;
  std::optional<ResumeResult> resume;

  Framework framework = Framework::torch;
  /// What the job already does, so that no advice asks for it: the probe's settings, the kinds of
  /// its loaders, and "drop_last".
  std::set<std::string, std::less<>> habits;
  std::string torch_version;
  std::set<std::string> stand_ins;
  std::vector<std::string> written;  ///< In the sandbox, and since thrown away.
  std::vector<RankStack> stacks;     ///< Where the ranks were when the run was cut off.
  std::string failing_output;        ///< The end of what the first rank to fail had printed.

  /// If one was asked for, and `check` on it gives the batches and the verdict that were seen.
  std::optional<Scenario> scenario;
  /// The same in the shape that the job asks for, if that was judged by arithmetic.
  std::optional<Scenario> asked_scenario;
};

}  // namespace lockstep::referee

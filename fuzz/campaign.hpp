// Draws cases, judges them, and shrinks each distinct failure.
#pragma once

#include <atomic>

#include "fuzz/mutants/mutant.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "fuzz/subjects/outside_planner.hpp"
#include "sim/base/executor.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::fuzz {

inline constexpr Count kDefaultCases = 50'000;

/// What is looked for. With none of `find`, `subject` and `mutant`, it is a flaw in lockstep
/// itself.
struct FuzzGoal {
  /// Keys that every case keeps. `seed` is the campaign's. `strategy` may be "all"; without it, it
  /// is `reference`, and where nothing else is fixed some cases are rings.
  Scenario fixed;

  std::optional<FindingId> find;
  std::string mutant;

  /// A shell command; or, with `make_planner`, just a name for one that is in this process.
  std::string subject;
  std::function<std::unique_ptr<OutsidePlanner>()> make_planner;
  double subject_timeout_s = 10;

  Promises waived;
  Policy policy;
};

struct CampaignOptions {
  /// It ends at whichever comes first. With neither, after kDefaultCases.
  std::optional<Count> cases;
  std::optional<double> seconds;
  Count threads = 0;

  /// A folder of gate files. They are tried first, and each failure is added.
  std::string corpus;

  /// Judges `fixed` just as it is, and draws nothing.
  bool replay = false;
  bool stop_at_first = false;

  /// Once this is set, the campaign ends with what it has found.
  const std::atomic<bool>* stop = nullptr;
  Progress progress;
  const Executor* executor = &local_executor();
};

struct Failure {
  std::string id;
  std::string detail;
  Scenario scenario;

  /// The cases that had been tried when it was first seen.
  Count found_after = 0;

  /// What `runner` makes of the scenario: for `find`, this holds the finding.
  Runner runner = Runner::check;
  Judgement judgement;

  /// The words of the command that fails in the same way.
  std::vector<std::string> replay;
  std::string function;  ///< The subject, if it is in this process. No command can replay it.
  std::string saved_as;
};

struct CampaignResult {
  struct EdgeCount {
    std::string_view name;
    Count cases = 0;
  };

  Count cases = 0;

  /// Drawn, but not valid beside the fixed keys, or past a limit. They are among `cases`.
  Count invalid = 0;
  std::vector<Failure> failures;
  std::vector<EdgeCount> edges;
  bool interrupted = false;

  Verdict verdict() const {
    return !failures.empty()                 ? Verdict::unsafe
           : interrupted || cases == invalid ? Verdict::unknown
                                             : Verdict::safe;
  }
};

/// With a seed and `cases`, the result is the same on any number of threads. Throws an InputError
/// if the fixed keys allow no valid case.
CampaignResult run_campaign(const FuzzGoal& goal, const CampaignOptions& options = {});

/// Each mutant, with the campaign that ended at its first failure.
struct MutantsResult {
  std::vector<std::pair<const Mutant*, CampaignResult>> campaigns;

  /// The mutants whose campaign was interrupted before it caught them are not in `hunts`.
  bool interrupted = false;

  Count survivors() const;
  Verdict verdict() const {
    return survivors() > 0 ? Verdict::unsafe : interrupted ? Verdict::unknown : Verdict::safe;
  }
};

MutantsResult fuzz_mutants(const FuzzGoal& goal, CampaignOptions options = {});

}  // namespace lockstep::fuzz

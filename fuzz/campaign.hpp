// A campaign generates cases, judges them, and shrinks each distinct failure.
#pragma once

#include <atomic>
#include <map>

#include "fuzz/mutants/mutant.hpp"
#include "fuzz/oracles/oracle.hpp"
#include "fuzz/subjects/outside_planner.hpp"
#include "sim/base/executor.hpp"
#include "sim/explore/judge_with.hpp"

namespace lockstep::fuzz {

inline constexpr Count kDefaultCases = 50'000;

/// Without `find`, `subject` or `mutant`, a fuzz goal looks for bugs in lockstep itself.
struct FuzzGoal {
  /// Every case keeps these keys, but `seed` seeds the campaign. `strategy` may be "all", and
  /// defaults to `reference`. If no other key is fixed, some cases are rings.
  Scenario fixed;

  std::optional<FindingId> find;
  std::string mutant;

  /// The planner under test is this shell command. With `make_planner`, this is only its name.
  std::string subject;
  std::string subject_folder;  ///< Where the command starts, if not in the working directory.
  std::function<std::unique_ptr<OutsidePlanner>()> make_planner;
  double subject_timeout_s = 10;

  bool every_promise = false;  ///< Otherwise a subject is held to the first eight.
  bool of_rings = false;
  std::vector<std::string> bounds;  ///< KEY=VALUES for each key that is drawn from those alone.
  Promises waived;
  Policy policy;
};

/// What a campaign needs to go on where it ended. Failures are kept as the cases that showed them,
/// and are judged and shrunk again, so one that has been fixed since is no longer reported.
struct CampaignState {
  bool has_begun = false;
  Count corpus_cases = 0;
  std::vector<std::pair<Count, std::string>> corpus_failures;  ///< Cases until then, and scenario.
  Count drawn_cases = 0;
  std::vector<Count> failing_cases;
  Count invalid = 0;
  std::string first_refusal;
  std::map<std::string, Count> edges;
  std::map<std::string, std::pair<Count, Count>> sizes;
};

struct CampaignOptions {
  /// The campaign ends at whichever limit comes first, or after kDefaultCases if neither is set.
  std::optional<Count> cases;
  std::optional<double> seconds;
  Count threads = 0;

  /// The gate files in this folder are tried first, and each new failure is saved there.
  std::string corpus;

  /// A replay judges the goal's `fixed` scenario as it is, and generates no cases.
  bool replay = false;
  bool stop_at_first = false;

  /// Once this flag is set, the campaign ends and reports what it has found.
  const std::atomic<bool>* stop = nullptr;
  Progress progress;
  const Executor* executor = &local_executor();

  /// If this is set, the campaign goes on from it and updates it. `cases` then counts from the
  /// start.
  CampaignState* state = nullptr;
  SaveWork save_work;
};

struct Failure {
  std::string id;
  std::string detail;
  Scenario scenario;

  /// This many cases had been tried when the failure was first seen.
  Count found_after = 0;

  /// `judgement` is what `runner` finds in the scenario. With `find`, it holds that finding.
  Runner runner = Runner::check;
  Judgement judgement;

  /// This command line reproduces the failure.
  std::vector<std::string> replay;
  std::string function;  ///< This names an in-process subject, which `replay` cannot run.
  std::string answer;    ///< The plan that a subject gave, if it gave one.
  std::string saved_as;
};

struct CampaignResult {
  struct EdgeCount {
    std::string_view name;
    Count cases = 0;
  };

  Count cases = 0;

  /// This many of `cases` conflicted with the fixed keys or passed a limit, and were not judged.
  Count invalid = 0;
  /// A subject that crashes, hangs or talks nonsense ends the campaign before its limit.
  bool ended_by_subject = false;
  std::optional<Count> untried;  ///< The cases that were then left, unless the limit was a time.
  /// The least and the most of each size that a subject was given.
  std::map<std::string, std::pair<Count, Count>> drawn;
  std::vector<Failure> failures;
  std::vector<EdgeCount> edges;
  bool interrupted = false;

  Verdict verdict() const {
    return !failures.empty()                 ? Verdict::unsafe
           : interrupted || cases == invalid ? Verdict::unknown
                                             : Verdict::safe;
  }
};

/// Given a seed and `cases`, the result is the same on any number of threads. The function throws
/// an InputError if the fixed keys allow no valid case.
CampaignResult run_campaign(const FuzzGoal& goal, const CampaignOptions& options = {});

/// Each mutant gets its own campaign, which ends at its first failure.
struct MutantsResult {
  std::vector<std::pair<const Mutant*, CampaignResult>> campaigns;

  /// After an interrupt, `campaigns` holds only the campaigns that had finished.
  bool interrupted = false;

  Count survivors() const;
  Verdict verdict() const {
    return survivors() > 0 ? Verdict::unsafe : interrupted ? Verdict::unknown : Verdict::safe;
  }
};

MutantsResult fuzz_mutants(const FuzzGoal& goal, CampaignOptions options = {});

}  // namespace lockstep::fuzz

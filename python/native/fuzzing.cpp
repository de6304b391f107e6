#include "python/native/fuzzing.hpp"

#include "reports/verbs/fuzz_report.hpp"
#include "sim/verdict/policy.hpp"

namespace lockstep::python {
namespace {

/// Here `allow` takes promises, unless a finding is being looked for.
Hunt hunt_of(const Request& request, const Progress& progress) {
  Hunt hunt{.fixed = request.scenario(progress), .subject = request.word("subject").value_or("")};
  if (const auto id = request.word("find")) {
    hunt.find = named<FindingId>("finding", *id);
    hunt.policy = request.policy();
    return hunt;
  }
  for (const std::string& name : request.words("allow"))
    hunt.waived.insert(named<Promise>("promise", name));
  hunt.policy = named_policy({}, request.words("deny"), request.whole("budget", 0, kMaxCount));
  return hunt;
}

}  // namespace

Answer run_fuzz(const Request& request, const Progress& progress,
                const decltype(Hunt::make_planner)& make_planner) {
  Hunt wanted = hunt_of(request, progress);
  wanted.make_planner = make_planner;
  const Count threads = request.whole("threads", 1, kMaxThreads).value_or(0);
  const CampaignOptions options{.cases = request.whole("cases", 0, kMaxCount),
                                .seconds = request.decimal("seconds", 0.001, 1e9),
                                .threads = make_planner ? 1 : threads,
                                .corpus = request.word("corpus").value_or(""),
                                .replay = request.flag("replay"),
                                .progress = progress};
  Answer answer;
  const Hunt& hunt = answer.keep(std::move(wanted));
  answer.report = fuzz_report(hunt, answer.keep(run_campaign(hunt, options)));
  return answer;
}

}  // namespace lockstep::python

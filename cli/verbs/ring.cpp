#include "cli/session.hpp"
#include "reports/verbs/ring_report.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  Session session(arguments);
  session.for_each_scenario([&](Scenario scenario) {
    const Ring ring(std::move(scenario));
    const RingResult result = check_ring(ring, policy);
    session.print(ring_report(ring, result), result.judgement.verdict());
  });
  return session.finish();
}

}  // namespace

Verb ring_verb() {
  return {
      .name = "ring",
      .summary = "Partition a ring all-reduce, and prove that every rank ends with the whole sum",
      .example = "lockstep ring --elements 27 --world-size 4 --scheme truncate",
      .subjects = {Subject::ring},
      .run = run};
}

}  // namespace lockstep::cli

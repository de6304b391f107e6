#include "commands/command.hpp"
#include "reports/verbs/ring_report.hpp"

namespace lockstep::commands {
namespace {

Answer answer_ring(Request& request) {
  Answer answer;
  const ring::Ring& ring = answer.keep(ring::Ring(std::move(request.scenario)));
  const ring::RingResult& result = answer.keep(ring::check_ring(ring, request.options.policy()));
  const auto& hints =
      answer.keep(explore::lazy_hints(ring.scenario(), result.judgement, Runner::ring));
  answer.report = reports::ring_report(ring, result, hints);
  answer.status = status_of(result.judgement.verdict());
  return answer;
}

}  // namespace

Command ring_command() {
  return {
      .name = "ring",
      .summary = "Partition a ring all-reduce, and prove that every rank ends with the whole sum",
      .example = "lockstep ring --elements 27 --world-size 4 --scheme truncate",
      .subjects = {Subject::ring},
      .run = answer_ring};
}

}  // namespace lockstep::commands

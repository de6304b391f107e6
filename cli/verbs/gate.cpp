#include "cli/session.hpp"
#include "reports/verbs/gate_report.hpp"
#include "reports/wording/assumptions.hpp"
#include "sim/gate/catalogue.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  const Policy policy = arguments.policy();
  if (arguments.files.empty() && !arguments.flags.given.empty()) {
    bad_input(
        "gate takes scenario flags only with files; to judge one scenario, use `lockstep check`");
  }
  Session session(arguments);
  GateResult result{.not_read = session.not_read()};
  if (session.format() == Format::junit || session.format() == Format::csv)
    Session::note(not_read_words(result.not_read));
  const auto run_case = [&](const Document& document) {
    const GateCase& gate =
        result.cases.emplace_back(run_gate_case(document, session.flags(), policy));
    Session::note(gate.error);
  };
  if (arguments.files.empty()) for_each_catalogue_case(run_case);
  session.for_each_document(run_case);
  session.print(gate_report(result),
                result.has_bad_input() ? Status::bad_input : status_of(result.verdict()));
  return session.finish();
}

}  // namespace

Verb gate_verb() {
  return {.name = "gate",
          .summary = "Hold scenario files to their `expect`; with none, the built-in incidents",
          .example = "lockstep gate jobs/ --out lockstep.xml",
          .subjects = {Subject::job, Subject::ring},
          .run = run};
}

}  // namespace lockstep::cli

#include "cli/session.hpp"
#include "reports/verbs/strategies_report.hpp"

namespace lockstep::cli {
namespace {

Status run(const Arguments& arguments) {
  Session session(arguments);
  session.print(strategies_report(), Status::ok);
  return session.finish();
}

}  // namespace

Verb strategies_verb() {
  return {.name = "strategies",
          .summary = "List the loaders that are modelled",
          .example = "lockstep strategies",
          .run = run};
}

}  // namespace lockstep::cli

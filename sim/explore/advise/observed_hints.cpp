#include "sim/explore/advise/observed_hints.hpp"

#include "sim/base/error.hpp"
#include "sim/explore/advise/moves.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::explore {
namespace {

/// Judges a loop change on the observed batches, and a change of loader on that loader's model.
Judgement retry_observed(const Scenario& asked, const referee::Observation& seen,
                         const referee::ObservedResult& first, const Scenario& changed,
                         const Policy& policy) {
  const KeySet keys = changed_keys(first.judged.job.scenario(), changed);
  Scenario scenario = asked;
  for (const Key key : keys& changed.given) info(key).copy(changed, scenario.set(key));
  if (!keys.contains(Key::strategy)) {
    if (first.resumed_from && scenario.limit_batches)
      bad_input("a resume is judged over a whole pass");
    Judgement judgement = referee::judge_loader(scenario, seen, policy).judged.result.judgement;
    if (seen.ids != referee::RowIds::none) judgement.work += first.judged.result.pass.rows.reads;
    return judgement;
  }
  if (asked.rows.empty()) bad_input("another loader needs to know the rows");
  scenario.set(Key::batch_size).batch_size = changed.batch_size;
  if (const auto& checkpoint = first.resumed_from) {
    scenario.set(Key::restarts).restarts = {
        {checkpoint->after_steps / scenario.grad_accum, seen.resumed_world_size}};
  }
  return retry_with(Runner::check)(scenario, policy);
}

}  // namespace

Hints observed_hints(const Scenario& scenario, const referee::Observation& seen,
                     const referee::ObservedResult& result) {
  if (!result.judged.result.counted) return {};
  return find_hints(result.judged.job.scenario(), result.judged.result.judgement,
                    [&](const Scenario& changed, const Policy& policy) {
                      return retry_observed(scenario, seen, result, changed, policy);
                    });
}

}  // namespace lockstep::explore

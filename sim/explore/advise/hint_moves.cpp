// The changes that may fix each finding. hints.cpp tries them.
#include <algorithm>
#include <iterator>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/explore/advise/moves.hpp"

namespace lockstep::explore {
namespace {

Moves ring_moves(const Scenario& ring) {
  Moves moves;
  if (ring.scheme != RingScheme::balanced)
    add_move(moves, Key::scheme, &Scenario::scheme, RingScheme::balanced);
  if (ring.signal_reset != SignalReset::subtract)
    add_move(moves, Key::signal_reset, &Scenario::signal_reset, SignalReset::subtract);
  const PerRank longest{{std::ranges::max(ring.elements->values)}};
  moves.push_back({Key::elements, 0, [=](Scenario& changed) {
                     if (changed.elements->values.size() > 1) changed.set(Key::world_size);
                     changed.elements = longest;
                   }});
  return moves;
}

void add_resume_moves(Moves& moves, const Job& job) {
  const Scenario& scenario = job.scenario();
  const bool counts_batches = job.strategy().resumes == Resumes::by_batch_count;
  const auto soundest = counts_batches ? CheckpointRule::step_count : CheckpointRule::consumed;
  if (job.checkpoint_rule() != soundest)
    add_move(moves, Key::checkpoint_rule, &Scenario::checkpoint_rule, soundest);
  if (scenario.shuffle_buffer > 1)
    add_move(moves, Key::shuffle_buffer, &Scenario::shuffle_buffer, 0);
  std::vector<Restart> same_shape;
  same_shape.reserve(scenario.restarts.size());
  for (const Restart& restart : scenario.restarts)
    same_shape.push_back({.after_steps = restart.after_steps, .downtime_s = restart.downtime_s});
  if (!same_shape.empty()) add_move(moves, Key::restarts, &Scenario::restarts, same_shape);
}

void add_waiting_moves(Moves& moves, const Scenario& scenario, FindingIds errors) {
  const SessionCounts counts = scenario.session_counts;
  if (counts == SessionCounts::per_worker || counts == SessionCounts::rank0)
    add_move(moves, Key::session_counts, &Scenario::session_counts, SessionCounts::per_rank);
  for (const Count factor : {2, 10}) {
    if (errors.contains(FindingId::session_throttled)) {
      add_move(moves, Key::session_retries, &Scenario::session_retries,
               factor * std::max<Count>(scenario.session_retries, 3));
    }
    if (errors.contains(FindingId::collective_timeout)) {
      add_move(
          moves, Key::timeout_s, &Scenario::timeout_s,
          static_cast<double>(factor) * std::max(scenario.timeout_s, scenario.session_ready_s));
    }
  }
}

void add_expiry_moves(Moves& moves, const Scenario& scenario) {
  const double life = *scenario.session_ttl_s;
  add_move(moves, Key::session_refresh_s, &Scenario::session_refresh_s, life / 2);
  double downtime = 0;
  std::vector<Restart> at_once = scenario.restarts;
  for (Restart& restart : at_once) downtime += std::exchange(restart.downtime_s, 0);
  if (downtime > 0) add_move(moves, Key::restarts, &Scenario::restarts, at_once);
  for (const double longer : {2 * (life + downtime), 10 * (life + downtime)})
    add_move(moves, Key::session_ttl_s, &Scenario::session_ttl_s, std::min(longer, 1e9));
}

Moves acceptances(const Scenario& scenario, const Judgement& judgement) {
  Moves moves;
  for (const Finding& finding : judgement.findings) {
    if (finding.severity != Severity::error || !finding.has(Fact::rows)) continue;
    const Count rows = finding[Fact::rows];
    if (finding.id == FindingId::unread_rows)
      add_move(moves, Key::max_unread, &Scenario::max_unread, rows);
    if (finding.id != FindingId::repeated_rows) continue;
    if (scenario.mode != Mode::train)
      add_move(moves, Key::coverage, &Scenario::coverage, RowUse::trim);
    add_move(moves, Key::max_repeated, &Scenario::max_repeated, rows);
  }
  return moves;
}

}  // namespace

HintMoves hint_moves(const Scenario& scenario, const Judgement& judgement, const Policy& policy) {
  if (scenario.elements) return {.direct = ring_moves(scenario)};
  const Job job(scenario);
  const check::CheckResult checked = check::check_job(job, policy);
  const FindingIds errors = judgement.errors();
  HintMoves moves{.acceptances = acceptances(scenario, judgement), .work = checked.judgement.work};
  Moves& direct = moves.direct;
  add_waiting_moves(direct, scenario, errors);
  if (errors.contains(FindingId::session_expired)) add_expiry_moves(direct, scenario);
  if (errors.contains(FindingId::resume_skips_rows) ||
      errors.contains(FindingId::resume_repeats_rows))
    add_resume_moves(direct, job);
  if (scenario.depends_on_data() && scenario.mode != Mode::predict &&
      can_set(job, Key::stop_together))
    add_move(direct, Key::stop_together, &Scenario::stop_together, true);
  if (scenario.batch_cost_size > 0)
    add_move(direct, Key::batch_cost_size, &Scenario::batch_cost_size, 0);
  if (can_set(job, Key::flush_accum) &&
      (errors.contains(FindingId::empty_pass) || errors.contains(FindingId::accum_leftover)))
    add_move(direct, Key::flush_accum, &Scenario::flush_accum, true);
  if (scenario.num_canonical_nodes)
    add_move(direct, Key::num_canonical_nodes, &Scenario::num_canonical_nodes, scenario.num_nodes);
  constexpr FindingIds kOfRestarts{FindingId::resume_skips_rows, FindingId::resume_repeats_rows,
                                   FindingId::session_expired};
  // A new shape or batch limit can fix an error of `check`, but would only hide a simulated one.
  const bool pass_is_at_fault =
      errors.empty() || !(checked.judgement.errors() - kOfRestarts).empty();
  if (pass_is_at_fault) {
    std::ranges::move(setting_moves(job, checked), std::back_inserter(direct));
    moves.last_resorts = shape_moves(job);
  }
  const Strategy& soundest = *loaders_on_offer(job).front();
  if (job.checkpoint() == nullptr) direct.push_back(strategy_move(job, soundest));
  return moves;
}

}  // namespace lockstep::explore

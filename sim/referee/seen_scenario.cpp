#include "sim/referee/seen_scenario.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/check/checker.hpp"
#include "sim/model/scenario/flags.hpp"
#include "sim/model/scenario/keys.hpp"
#include "sim/referee/judge/row_tally.hpp"
#include "sim/referee/observed_pass.hpp"

namespace lockstep::referee {
namespace {

/// The keys that describe the model and the loop.
Scenario loop_of(const ScriptJob& job, const std::vector<ScriptPass>& passes,
                 const ScriptPass& pass, const AttemptRecord& record, const ScriptResult& result) {
  Scenario scenario;
  for (const auto& [name, value] : record.facts.settings) {
    const KeyInfo* key = find_key(name);
    if (key == nullptr) continue;
    set_key(scenario, *key, key->syntax == Syntax::boolean ? Value(value == "true") : Value(value));
  }
  const bool is_plain = scenario.trainer == TrainerId::plain;
  if (is_plain && !scenario.find_unused_parameters.value_or(false))
    unset_key(scenario, Key::find_unused_parameters);
  if (!is_plain) unset_key(scenario, Key::sync);
  if (!record.facts.has("wrapper")) scenario.set(Key::sync).sync = Sync::non_ddp;
  scenario.set(Key::world_size).world_size = result.world_size;
  if (pass.mode != Mode::train) scenario.set(Key::mode).mode = pass.mode;
  if (job.max_unread) scenario.set(Key::max_unread).max_unread = job.max_unread;
  if (job.max_repeated) scenario.set(Key::max_repeated).max_repeated = job.max_repeated;

  const PassLog& first = pass.ranks.front();
  if (const Count batches = pass.accumulation(); batches > 1 && result.optimizer_steps > 0) {
    scenario.set(Key::grad_accum).grad_accum = batches;
    const auto next = std::ranges::find_if(
        passes, [&](const ScriptPass& later) { return later.epoch > pass.epoch; });
    const Count steps =
        next == passes.end() ? result.optimizer_steps : next->ranks.front().began_at;
    if (is_plain && steps > first.used / batches) scenario.set(Key::flush_accum).flush_accum = true;
  }
  for (const PassLog& log : pass.ranks) {
    if (is_plain && !log.epoch_end.empty()) set_flag(scenario, info(Key::epoch_end), log.epoch_end);
  }
  const auto last =
      std::ranges::find(result.passes.rbegin(), result.passes.rend(), pass.mode, &PassResult::mode);
  if (last->epoch > 1) scenario.set(Key::epochs).epochs = last->epoch;
  if (has_ended(result.outcome) && last->is_cut && result.optimizer_steps > 0 &&
      !record.facts.signs.contains(Sign::stopped_early))
    scenario.set(Key::max_steps).max_steps = result.optimizer_steps;
  return scenario;
}

/// The scenarios that the loader might be, the likeliest first.
std::vector<Scenario> loaders_like(Scenario scenario, const ScriptPass& pass,
                                   const Expectation& expected, const PassLog* whole) {
  const LoaderSettings& loader = pass.loader();
  if (!loader.batch_size || !expected.total || expected.is_sample) return {};
  const bool has_shards = whole != nullptr && !whole->loader.shards.empty();
  scenario.set(Key::rows).rows = has_shards ? whole->loader.shards : std::vector{*expected.total};
  scenario.set(Key::batch_size).batch_size = *loader.batch_size;
  if (loader.is_stream) scenario.set(Key::num_workers).num_workers = loader.workers;
  if (loader.drops_last) scenario.set(Key::drop_last).drop_last = true;
  if (loader.shuffles_shards) scenario.set(Key::shuffle_shards).shuffle_shards = true;

  std::vector<Scenario> candidates;
  const auto add = [&](std::string_view strategy, std::string_view variant) {
    Scenario& candidate = candidates.emplace_back(scenario);
    candidate.set(Key::strategy).strategy = strategy;
    if (!variant.empty()) candidate.set(Key::variant).variant = variant;
  };
  const std::string& strategy = loader.strategy.at(0);
  if (loader.strategy.size() > 1) {
    add(strategy, loader.strategy[1]);
  } else if (strategy == "torch-iterable") {
    // Any code can be behind this, so equal batch sizes are no proof without the rows.
    add(strategy, is_strided(pass, expected) ? "stride" : "unsharded");
  } else if (has_shards || !loader.is_stream || strategy == "exact-stream") {
    add(strategy, "");
  }
  if (strategy == "hf-datasets" && has_shards) add("accelerate", "shard");
  return candidates;
}

std::vector<Count> sizes_of(const PassLog& log, bool used_only) {
  std::vector<Count> sizes;
  for (const LoggedBatch& batch : log.batches) {
    const Count batches = std::max<Count>(batch.left_out, 1);
    if (batch.step || !used_only) sizes.insert(sizes.end(), batches, batch.size / batches);
  }
  return sizes;
}

bool gives_batches(const check::PassSummary& summary, const ScriptPass& pass, bool is_cut) {
  return std::ranges::all_of(pass.ranks, [&](const PassLog& log) {
    const std::vector<Count> seen = sizes_of(log, true);
    const check::RankGroup& group = summary.group_of(log.rank);
    auto size = seen.begin();
    for (const BatchRun& run : summary.batches(group)) {
      for (Count batch = 0; batch < run.count && size != seen.end(); ++batch) {
        if (*size++ != run.size) return false;
      }
    }
    return size == seen.end() &&
           (group.steps == log.used + log.left_out || is_cut || log.delivered > log.used);
  });
}

/// As `check` judges it, but that a tail under one global batch is a warning, as it is for `run`.
check::CheckResult check_as_run_would(const Scenario& scenario, const Policy& policy) {
  const Job job(scenario);
  check::CheckResult checked = check::check_job(job, policy);
  for (Finding& finding : checked.judgement.findings) {
    const bool has_no_budget = (finding.id == FindingId::unread_rows && !scenario.max_unread) ||
                               (finding.id == FindingId::repeated_rows && !scenario.max_repeated);
    if (has_no_budget && job.shape().mode == Mode::train &&
        finding[Fact::rows] < job.shape().world_size * job.shape().batch_size)
      finding.severity = Severity::warning;
  }
  checked.judgement.conclude(policy);
  return checked;
}

bool agrees(const Scenario& scenario, const ScriptPass& pass, const PassResult& seen,
            const ScriptResult& result) try {
  const check::CheckResult checked = check_as_run_would(scenario, result.judgement.policy);
  const check::RowCounts& rows = checked.pass.rows;
  const bool same_rows = seen.is_cut || scenario.strategy == "explicit" ||
                         (seen.unread == rows.unread && seen.repeated == rows.repeated);
  const FindingIds errors = checked.judgement.errors();
  const bool same_cause = errors.empty() || result.judgement.errors().contains(*errors.begin());
  return checked.counted && same_cause &&
         checked.judgement.verdict() == result.judgement.verdict() && same_rows &&
         gives_batches(checked.pass, pass, seen.is_cut);
} catch (const InputError&) {
  return false;
}

std::optional<Scenario> seen_scenario(const std::vector<ScriptPass>& passes,
                                      const AttemptRecord& record, Comparisons& others,
                                      const ScriptResult& result) {
  auto outline = std::ranges::find(passes, Mode::train, &ScriptPass::mode);
  if (outline == passes.end()) outline = passes.begin();
  if (outline == passes.end() || !outline->fits() || std::ssize(outline->ranks) < result.world_size)
    return std::nullopt;
  const ScriptPass pass = outline->with_rows();
  const PassResult& seen = result.passes[outline - passes.begin()];
  const bool needs_reference = result.outcome != Outcome::unknown && !share_dataset(pass);
  const PassLog* whole = needs_reference ? reference_for(pass, result.world_size, others) : nullptr;
  const Expectation expected = expectation_of(pass, whole);
  const Scenario loop = loop_of(result.job, passes, pass, record, result);

  std::vector<Scenario> candidates = loaders_like(loop, pass, expected, whole);
  ObservedPass batches;
  for (const PassLog& log : pass.ranks) batches.push_back({sizes_of(log, !seen.is_cut)});
  Scenario listed = explicit_job(loop, batches).scenario();
  if (expected.total > 0 && !seen.is_cut) listed.set(Key::rows).rows = {*expected.total};
  candidates.push_back(std::move(listed));

  for (Scenario& candidate : candidates) {
    if (agrees(candidate, pass, seen, result)) return candidate;
    // BatchNorm1d over a sequence has more than one value a channel, even in a batch of one row.
    unset_key(candidate, Key::batch_norm);
    if (agrees(candidate, pass, seen, result)) return candidate;
  }
  return std::nullopt;
}

void judge_asked_size(Scenario scenario, const AttemptRecord& record, ScriptResult& result) try {
  scenario.world_size = result.asked_world_size;
  // The job's own limit on steps holds at any size, and the rehearsal's does not.
  if (record.was_halted()) unset_key(scenario, Key::max_steps);
  if (const auto limit = record.facts.batch_limit; limit && !scenario.max_steps)
    scenario.set(Key::max_steps).max_steps = ceil_div(*limit, scenario.grad_accum);
  Judgement judgement = check_as_run_would(scenario, result.job.policy).judgement;
  if (!judgement.unknown_reasons.empty())
    return result.fall_short(Gap::asked_size, std::to_string(scenario.world_size));
  result.asked_scenario = scenario;
  for (Finding& finding : judgement.findings) {
    if (finding.severity == Severity::error)
      result.add(finding.with(Fact::world_size, scenario.world_size));
  }
} catch (const InputError&) {
  result.fall_short(Gap::asked_size, std::to_string(scenario.world_size));
}

}  // namespace

void carry_to_check(const Attempt& attempt, Comparisons& others, ScriptResult& result) {
  result.judgement.conclude(result.job.policy);
  const bool has_other_size =
      result.asked_world_size != result.world_size && result.judgement.verdict() == Verdict::safe;
  if (!result.job.wants_scenario && !has_other_size) return;
  const std::optional<Scenario> scenario =
      seen_scenario(attempt.passes, attempt.record, others, result);
  if (result.job.wants_scenario) result.scenario = scenario;
  if (!has_other_size) return;
  if (scenario && scenario->strategy != "explicit")
    return judge_asked_size(*scenario, attempt.record, result);
  result.fall_short(Gap::asked_size, std::to_string(result.asked_world_size));
}

std::string scenario_file(const Scenario& scenario) {
  // A scenario that was seen holds only words, numbers and lists, which TOML spells as JSON does.
  std::string text = "schema = 1\n";
  const Value keys = to_value(scenario);
  for (const Member& key : *keys.as_object())
    text += fmt::format("{} = {}\n", key.name, to_json(key.value));
  return text;
}

}  // namespace lockstep::referee

#include <set>

#include "sim/base/json_writer.hpp"
#include "sim/explore/advise/moves.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::explore {
namespace {

/// Returns batch limits to try: the count that all ranks reach, and lower ones that avoid errors.
std::set<Count> batch_limits(const Job& job, const check::CheckResult& result) {
  Count common = result.pass.fewest_batches;
  for (const check::RankGroup& group : result.pass.groups())
    common = std::min(common, group.declared_steps.value_or(kMaxCount));
  Count sound = common;
  for (const Finding& finding : result.judgement.findings) {
    if (finding.id == FindingId::small_batch && finding.severity == Severity::error)
      sound = std::min(sound, finding[Fact::step] - 1);
    if (finding.id == FindingId::ragged_microbatches) sound = std::min(sound, finding[Fact::step]);
  }
  std::set<Count> limits{common, sound, sound - sound % job.scenario().grad_accum};
  if (result.judgement.errors().contains(FindingId::repeated_rows))
    limits.insert({common - 1, job.total_rows() / job.shape().world_size / result.pass.batch_size});
  std::erase_if(limits, [&](Count limit) { return limit < 1 || limit > common; });
  return limits;
}

}  // namespace

bool can_set(const Job& job, Key key) {
  const Loop& loop = job.loop();
  if (key == Key::join && !loop.wrapper->keys.contains(key)) return false;
  // The Trainer refuses a loader that has no length, unless it is given max_steps.
  if (key == Key::stop_together && job.scenario().trainer == TrainerId::hf_trainer)
    return job.scenario().max_steps.has_value();
  return !(job.strategy().never_advised | loop.trainer->never_advised).contains(key);
}

Moves loader_setting_moves(const Job& job) {
  const Scenario& scenario = job.scenario();
  const JobShape& shape = job.shape();
  const KeySet honoured = job.strategy().keys | job.variant().keys;
  Moves moves;

  if (honoured.contains(Key::drop_last))
    add_move(moves, Key::drop_last, &Scenario::drop_last, !shape.drop_last,
             change_size::kSetting + 1);
  if (honoured.contains(Key::min_batch_size) && !shape.drop_last && shape.mode == Mode::train) {
    const Count needed = std::min(scenario.smallest_batch(), shape.batch_size);
    for (const Count rows : std::set<Count>{0, std::max<Count>(needed, 2)}) {
      if (rows != scenario.min_batch_size)
        add_move(moves, Key::min_batch_size, &Scenario::min_batch_size, rows,
                 change_size::kSetting);
    }
  }
  const Count share = job.total_rows() / (shape.world_size * shape.num_workers);
  if (const Count batches = share / shape.batch_size;
      honoured.contains(Key::epoch_batches) && batches > 0 && batches != scenario.epoch_batches)
    add_move(moves, Key::epoch_batches, &Scenario::epoch_batches, batches, change_size::kSetting);
  if (honoured.contains(Key::epoch_rows)) {
    for (const Count rows : std::set<Count>{share, share - share % shape.batch_size}) {
      if (rows > 0 && rows != scenario.epoch_rows)
        add_move(moves, Key::epoch_rows, &Scenario::epoch_rows, rows, change_size::kSetting);
    }
  }
  return moves;
}

Moves setting_moves(const Job& job, const check::CheckResult& result) {
  const Scenario& scenario = job.scenario();
  const FindingIds errors = result.judgement.errors();
  Moves moves = loader_setting_moves(job);
  if (!result.counted) return moves;

  const bool unequal = result.pass.fewest_batches != result.pass.most_batches;
  if (scenario.declared_steps && errors.contains(FindingId::wrong_length) && !unequal) {
    add_move(moves, Key::declared_steps, &Scenario::declared_steps,
             PerRank{{result.pass.most_batches}}, change_size::kSetting);
  }
  const bool shuffled = job.shuffles() && job.order_matters();
  if ((unequal || shuffled) && !scenario.join && scenario.mode == Mode::train)
    add_move(moves, Key::join, &Scenario::join, true, change_size::kLoop);
  for (const Count limit : batch_limits(job, result))
    add_move(moves, Key::limit_batches, &Scenario::limit_batches, BatchLimit{limit},
             change_size::kLoop + 1);
  std::erase_if(moves, [&](const Move& move) { return !can_set(job, move.key); });
  return moves;
}

KeySet changed_keys(const Scenario& before, const Scenario& after) {
  KeySet changed = (before.given - after.given) | (after.given - before.given);
  if (before.rows != after.rows) changed.insert(Key::rows);
  if (before.sources != after.sources) changed.insert(Key::sources);
  constexpr KeySet kLong{Key::rows, Key::sources, Key::batches, Key::batches_by_epoch,
                         Key::checkpoint};
  for (const Key key : (before.given & after.given) - kLong) {
    if (to_json(info(key).write(before)) != to_json(info(key).write(after))) changed.insert(key);
  }
  return changed;
}

}  // namespace lockstep::explore

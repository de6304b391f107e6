#include "sim/model/loops/loop.hpp"

namespace lockstep::inline model {

const Wrapper& wrapper_of(WrapperId id) {
  static constexpr std::array kAll{
#define WRAPPER(id, name, definition) &wrappers::definition,
#include "sim/model/scenario/wrappers.def"
#undef WRAPPER
  };
  return *kAll[static_cast<std::size_t>(id)];
}

const Trainer& trainer_of(TrainerId id) {
  static constexpr std::array kAll{
#define TRAINER(id, name, definition) &trainers::definition,
#include "sim/model/scenario/trainers.def"
#undef TRAINER
  };
  return *kAll[static_cast<std::size_t>(id)];
}

Loop::Loop(const Scenario& scenario)
    : trainer(&trainer_of(scenario.trainer)),
      wrapper(&wrapper_of(scenario.wrapper)),
      trains(scenario.mode == Mode::train),
      grad_accum(scenario.grad_accum),
      epochs(scenario.epochs),
      max_steps(scenario.max_steps.value_or(kMaxCount)),
      skips_syncs(scenario.sync == Sync::step),
      flushes(scenario.flush_accum),
      finds_unused(scenario.find_unused_parameters.value_or(false)),
      reshards(scenario.reshard_after_forward),
      coverage(scenario.coverage) {
  constexpr KeySet kOfWrappers{Key::join, Key::find_unused_parameters, Key::broadcast_buffers,
                               Key::reshard_after_forward};
  ignored = kOfWrappers - wrapper->keys;
  ignored.insert(trains ? Key::eval_collective : Key::join);
  if (scenario.sync == Sync::non_ddp) each_batch.insert(Activity::own);
  if (trains && scenario.sync_batch_norm) each_batch.insert(Activity::batch_norm);
  if (scenario.epoch_end == EpochEnd::barrier) each_epoch.insert(Activity::barrier);
  if (scenario.epoch_end == EpochEnd::allreduce) each_epoch.insert(Activity::epoch_allreduce);
  syncs_buffers = scenario.broadcast_buffers && wrapper->keys.contains(Key::broadcast_buffers) &&
                  scenario.has_buffers.value_or(scenario.batch_norm || scenario.sync_batch_norm);

  trainer->settle(scenario, *this);

  // Join shadows DDP's collectives and no others.
  joins = scenario.join && !ignored.contains(Key::join) && each_batch.empty();
  ignored = ignored & scenario.given;
  if (!scenario.join) ignored.erase(Key::join);
}

void Loop::evaluate_with(std::optional<EvalCollective> given, EvalCollective usual) {
  const EvalCollective collective = given.value_or(usual);
  if (trains || collective == EvalCollective::none) return;
  each_batch.insert(collective == EvalCollective::reduce ? Activity::metrics : Activity::gather);
}

Calls Loop::next_batch(WrapperState& state, bool ends_step) const {
  // Join runs a collective on every batch, which stands here for those that it shadows too.
  if (joins) return {Activity::gradients};
  const bool syncs = trains && (ends_step || !skips_syncs);
  const Calls calls = each_batch | wrapper->calls(*this, state, syncs);
  state.advance(syncs);
  return calls;
}

bool Loop::meets_on_every_batch() const {
  WrapperState quietest{false, true, true};
  return !next_batch(quietest, grad_accum == 1).empty();
}

bool Loop::meets_on_first_batch() const {
  WrapperState fresh;
  return !next_batch(fresh, grad_accum == 1).empty();
}

bool Loop::spins(Count batches, std::optional<Count> length) const {
  return epochs_for(length) == kMaxCount && optimizer_steps(batches, length) == 0 &&
         !end_epoch(batches, length).ends_job;
}

EpochEnding Loop::end_epoch(Count batches, std::optional<Count> length) const {
  EpochEnding ending =
      trains ? trainer->end_epoch(*this, batches, length) : EpochEnding{.steps = flushes};
  ending.calls = ending.calls | each_epoch | (batches > 0 ? after_batches : Calls{});
  return ending;
}

Count Loop::optimizer_steps(Count batches, std::optional<Count> length, Count skipped) const {
  const Count left = std::max<Count>(batches - skipped, 0);
  if (grad_accum == 1) return left;
  return left / grad_accum + (left % grad_accum != 0 && end_epoch(batches, length).steps ? 1 : 0);
}

Count Loop::epochs_for(std::optional<Count> length) const {
  const bool is_bounded = goes_round() && length && trainer->epochs_for_max_steps != nullptr;
  return is_bounded ? trainer->epochs_for_max_steps(*this, *length) : epochs;
}

}  // namespace lockstep::inline model

#include "fuzz/oracles/row_model_loop.hpp"

#include <algorithm>
#include <deque>

namespace lockstep::fuzz {

bool LoopRules::joins() const {
  return scenario_.join && trains() && is(TrainerId::plain) &&
         scenario_.wrapper == WrapperId::ddp && scenario_.sync != Sync::non_ddp &&
         !scenario_.sync_batch_norm;
}

Count LoopRules::epochs() const {
  const bool lets_steps_decide =
      is(TrainerId::hf_trainer) ||
      (is(TrainerId::lightning) && !scenario_.given.contains(Key::epochs));
  return lets_steps_decide && trains() && scenario_.max_steps && scenario_.batches_by_epoch.empty()
             ? kMaxCount
             : scenario_.epochs;
}

Count LoopRules::epochs_of(const RowModel::Rank& rank) const {
  if (!tolerates_drift() || !rank.declared_steps) return epochs();
  return ceil_div(*scenario_.max_steps,
                  ceil_div(std::max<Count>(*rank.declared_steps, 1), scenario_.grad_accum));
}

bool LoopRules::steps_after(const RowModel::Rank& rank, Count batch) const {
  if (batch % scenario_.grad_accum == 0) return true;
  if (batch != std::ssize(rank.batches)) return false;
  if (is(TrainerId::plain)) return scenario_.flush_accum;
  return trains() &&
         (rank.declared_steps ? batch == rank.declared_steps : is(TrainerId::lightning));
}

bool LoopRules::syncs_on(const RowModel::Rank& rank, Count batch) const {
  if (!trains()) return false;
  if (steps_after(rank, batch)) return true;
  if (is(TrainerId::plain)) return scenario_.sync != Sync::step;
  if (is(TrainerId::lightning)) return scenario_.wrapper == WrapperId::fsdp2;
  return batch == std::ssize(rank.batches) ||
         (scenario_.given.contains(Key::sync) && scenario_.sync == Sync::batch);
}

Count LoopRules::optimizer_steps(const RowModel::Rank& rank) const {
  Count steps = 0;
  for (Count batch = 1; batch <= std::ssize(rank.batches); ++batch)
    steps += steps_after(rank, batch) ? 1 : 0;
  return steps;
}

bool LoopRules::gives_up(const RowModel::Rank& rank) const {
  return trains() &&
         (is(TrainerId::hf_trainer) ? rank.batches.empty()
                                    : is(TrainerId::lightning) && rank.declared_steps == 0);
}

bool LoopRules::spins(const RowModel::Rank& rank) const {
  return epochs_of(rank) == kMaxCount && !gives_up(rank) && optimizer_steps(rank) == 0;
}

void LoopModel::add_epoch(const std::vector<RowModel::Rank>& ranks, bool stalls,
                          bool is_remainder) {
  for (std::size_t number = 0; number < ranks.size(); ++number) {
    Rank& rank = ranks_[number];
    if (epoch_ == 0) rank.epochs = rules_.epochs_of(ranks[number]);
    if (rank.is_done) {
      rank.steps += rules_.optimizer_steps(ranks[number]);
      continue;
    }
    if (stalls && ranks[number].batches.empty()) rank.events.push_back({Activity::batch});
    add_epoch(rank, ranks[number], is_remainder);
  }
  ++epoch_;
}

void LoopModel::add_epoch(Rank& rank, const RowModel::Rank& epoch, bool is_remainder) {
  const Count batches = std::ssize(epoch.batches);
  for (Count batch = 1; batch <= batches && rank.steps != scenario_.max_steps; ++batch) {
    const Count rows = std::ssize(epoch.batches[batch - 1].rows);
    if (!rules_.joins()) add_forward(rank);
    if (rules_.trains() && rows < scenario_.smallest_batch())
      rank.events.push_back({Activity::crash});
    add_backward(rank, rows, rules_.syncs_on(epoch, batch));
    rank.steps += rules_.steps_after(epoch, batch) ? 1 : 0;
  }
  if (rules_.joins()) rank.events.push_back({Activity::join});
  if (rank.steps == scenario_.max_steps) return leave(rank);

  const bool is_surprised = epoch.declared_steps ? batches < epoch.declared_steps : batches == 0;
  if (rules_.is(TrainerId::lightning) && rules_.trains() && is_surprised)
    rank.events.push_back({Activity::heartbeat});
  const bool reduces_metrics =
      scenario_.mode == Mode::eval || (scenario_.mode == Mode::predict && scenario_.declared_steps);
  if (rules_.is(TrainerId::lightning) && reduces_metrics && batches > 0)
    rank.events.push_back({Activity::epoch_metrics});
  if (scenario_.epoch_end != EpochEnd::none) rank.events.push_back({Activity::barrier});
  if (!is_remainder && rules_.spins(epoch)) {
    rank.events.push_back({Activity::spin});
    rank.is_done = true;
  } else if (rules_.gives_up(epoch) || (rules_.tolerates_drift() && epoch_ + 1 == rank.epochs)) {
    leave(rank);
  }
}

void LoopModel::add_forward(Rank& rank) const {
  const auto add = [&](Activity what, bool happens) {
    if (happens) rank.events.push_back({what});
  };
  if (scenario_.sync == Sync::non_ddp) rank.events.push_back({Activity::own, 0, epoch_});
  add(Activity::heartbeat, rules_.is(TrainerId::lightning) && rules_.trains());
  const bool follows_sync = rank.synced.empty() || rank.synced.back();
  const bool reshards = scenario_.reshard_after_forward;
  switch (scenario_.wrapper) {
    case WrapperId::ddp:
      add(Activity::rebuild,
          !rank.synced.empty() &&
              std::find(rank.synced.begin(), rank.synced.end(), true) == rank.synced.end() - 1 &&
              !scenario_.find_unused_parameters.value_or(rules_.is(TrainerId::hf_trainer)));
      add(Activity::buffers,
          follows_sync && scenario_.broadcast_buffers &&
              scenario_.has_buffers.value_or(scenario_.batch_norm || scenario_.sync_batch_norm));
      break;
    case WrapperId::fsdp: add(Activity::parameters, reshards || follows_sync); break;
    case WrapperId::fsdp2:
      add(Activity::parameters, reshards || rules_.trains() || rank.synced.empty());
      break;
    case WrapperId::deepspeed: add(Activity::parameters, reshards); break;
    case WrapperId::horovod: break;
  }
  add(Activity::batch_norm, scenario_.sync_batch_norm && rules_.trains());
}

void LoopModel::add_backward(Rank& rank, Count rows, bool syncs) const {
  rank.synced.push_back(syncs);
  const bool always_syncs =
      scenario_.wrapper == WrapperId::deepspeed || scenario_.wrapper == WrapperId::horovod;
  if (rules_.joins()) {
    rank.events.push_back({Activity::gradients});  // Join's own collective, on every batch.
  } else if (rules_.trains()) {
    if (syncs || always_syncs) rank.events.push_back({Activity::gradients, 0, epoch_});
  } else if (rules_.is(TrainerId::hf_trainer) ||
             scenario_.eval_collective == EvalCollective::gather) {
    rank.events.push_back({Activity::gather, rows, epoch_});
  } else if (scenario_.eval_collective
                 ? scenario_.eval_collective == EvalCollective::reduce
                 : rules_.is(TrainerId::plain) && scenario_.mode == Mode::eval) {
    rank.events.push_back({Activity::metrics, 0, epoch_});
  }
}

void LoopModel::leave(Rank& rank) const {
  if (rules_.is(TrainerId::hf_trainer) && rules_.trains())
    rank.events.push_back({Activity::final_loss});
  rank.events.push_back({Activity::exit});
  rank.is_done = true;
}

void LoopModel::finish(bool raises) {
  for (Rank& rank : ranks_) {
    if (rank.is_done) continue;
    if (raises) rank.events.push_back({Activity::crash});
    leave(rank);
  }
}

bool LoopModel::all_reached_max_steps() const {
  return std::ranges::all_of(ranks_, [&](const Rank& rank) {
    return rank.steps >= scenario_.max_steps.value_or(kMaxCount);
  });
}

bool LoopModel::all_done() const { return std::ranges::all_of(ranks_, &Rank::is_done); }

std::vector<Count> LoopModel::batches_taken() const {
  std::vector<Count> batches(ranks_.size());
  std::ranges::transform(ranks_, batches.begin(),
                         [](const Rank& rank) { return std::ssize(rank.synced); });
  return batches;
}

Outcome LoopModel::walk(bool with_failures) const {
  std::vector<std::deque<Event>> lists;
  for (const Rank& rank : ranks_) {
    std::ranges::copy_if(
        rank.events, std::back_inserter(lists.emplace_back()), [&](const Event& event) {
          return with_failures || (event.what != Activity::crash && event.what != Activity::batch);
        });
  }
  const auto any = [&](auto test) {
    return std::ranges::any_of(lists, [&](const auto& list) { return test(list.front()); });
  };
  for (bool drifted = false;;) {
    // A rank in Join stands in for itself in any collective, until all ranks are in Join.
    const auto busy = std::ranges::find_if(
        lists, [](const auto& list) { return list.front().what != Activity::join; });
    const Event lead = (busy != lists.end() ? *busy : lists[0]).front();
    const auto stands_by = [&](const Event& event) {
      return event.what == Activity::join && lead.what == Activity::gradients;
    };
    if (any([](const Event& event) { return event.what == Activity::crash; }))
      return Outcome::crashed;
    if (lead.what == Activity::batch || any([&](const Event& event) {
          return !stands_by(event) && (event.what != lead.what || event.rows != lead.rows);
        }))
      return Outcome::stuck;
    if (lead.what == Activity::spin && with_failures) return Outcome::stuck;
    if (lead.what == Activity::exit || lead.what == Activity::spin)
      return drifted ? Outcome::drifted : Outcome::completed;
    drifted |= any([&](const Event& event) { return event.epoch != lead.epoch; });
    for (auto& list : lists) {
      if (!stands_by(list.front())) list.pop_front();
    }
  }
}

}  // namespace lockstep::fuzz

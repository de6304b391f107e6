// These mutants break the judging of loops: the checker, the matcher, each wrapper and each
// trainer.
#include "fuzz/mutants/mutant.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {
namespace {

template <Key Forgotten>
void forget(Scenario& job) {
  unset_key(job, Forgotten);
}

/// A matcher that misses a parting if `Misses` says so.
template <auto Misses>
std::optional<Parting> missing(const Trace& one, const Trace& other, Budget& budget) {
  const std::optional<Parting> parting = first_parting(one, other, budget);
  return parting && Misses(*parting) ? std::nullopt : parting;
}

/// Applies `Flaw` to each batch's calls, if the job's wrapper is `Id`.
template <WrapperId Id, auto Flaw>
void with_wrapper(const Scenario& job, Loop& flawed) {
  static const Wrapper kFlawed{.keys = wrapper_of(Id).keys,
                               .calls = [](const Loop& loop, WrapperState state, bool syncs) {
                                 return Flaw(wrapper_of(Id).calls(loop, state, syncs), syncs);
                               }};
  if (job.wrapper == Id) flawed.wrapper = &kFlawed;
}

template <Activity Forgotten>
Calls without(Calls calls, bool /*syncs*/) {
  return calls - Calls{Forgotten};
}

Calls quiet_between_syncs(Calls calls, bool syncs) { return syncs ? calls : Calls{}; }

template <TrainerId Id, auto Flaw>
void with_trainer(const Scenario& job, Loop& loop) {
  if (job.trainer == Id) Flaw(loop);
}

void end_epochs_plainly(Loop& loop) { loop.trainer = &trainer_of(TrainerId::plain); }

}  // namespace

std::vector<Mutant> loop_mutants() {
  using enum Part;
  using enum WrapperId;
  using enum TrainerId;
  return {
      {.name = "first-epoch-only",
       .part = checker,
       .about = "takes every epoch for the first",
       .rewrite =
           [](Scenario& job) {
             for (JobBatches& epoch : job.batches_by_epoch) epoch = job.batches_by_epoch.front();
           }},
      {.name = "no-epoch-end",
       .part = checker,
       .about = "forgets the collective after an epoch",
       .rewrite = forget<Key::epoch_end>},
      {.name = "no-sync-batch-norm",
       .part = checker,
       .about = "forgets SyncBatchNorm",
       .rewrite = forget<Key::sync_batch_norm>},
      {.name = "prefix-is-enough",
       .part = matcher,
       .about = "stops comparing when one rank exits",
       .matcher = missing<[](const Parting& at) { return at.one.call.what == Activity::exit; }>},
      {.name = "kinds-only",
       .part = matcher,
       .about = "pairs gathers of different sizes",
       .matcher =
           missing<[](const Parting& at) { return at.one.call.what == at.other.call.what; }>},
      {.name = "first-repeats-only",
       .part = matcher,
       .about = "compares only the first calls of a long trace",
       .matcher = missing<[](const Parting& at) { return (at.position > 12); }>},
      {.name = "no-rebuild",
       .part = wrapper,
       .about = "DDP never rebuilds its buckets",
       .loop = with_wrapper<ddp, without<Activity::rebuild>>},
      {.name = "no-buffers",
       .part = wrapper,
       .about = "DDP never broadcasts buffers",
       .loop = with_wrapper<ddp, without<Activity::buffers>>},
      {.name = "fsdp-like-ddp",
       .part = wrapper,
       .about = "FSDP is quiet between syncs",
       .loop = with_wrapper<fsdp, quiet_between_syncs>},
      {.name = "fsdp2-like-ddp",
       .part = wrapper,
       .about = "FSDP2 is quiet between syncs",
       .loop = with_wrapper<fsdp2, quiet_between_syncs>},
      {.name = "deepspeed-like-ddp",
       .part = wrapper,
       .about = "DeepSpeed is quiet between syncs",
       .loop = with_wrapper<deepspeed, quiet_between_syncs>},
      {.name = "horovod-like-ddp",
       .part = wrapper,
       .about = "Horovod is quiet between syncs",
       .loop = with_wrapper<horovod, quiet_between_syncs>},
      {.name = "no-flush",
       .part = trainer,
       .about = "the plain loop ignores flush_accum",
       .loop = with_trainer<plain, [](Loop& loop) { loop.flushes = false; }>},
      {.name = "no-heartbeat",
       .part = trainer,
       .about = "Lightning has no broadcast on each batch",
       .loop =
           with_trainer<lightning, [](Loop& loop) { loop.each_batch.erase(Activity::heartbeat); }>},
      {.name = "past-the-length",
       .part = trainer,
       .about = "Lightning reads on past a declared length",
       .loop = with_trainer<lightning, [](Loop& loop) { loop.stops_at_length = false; }>},
      {.name = "no-last-sync",
       .part = trainer,
       .about = "the Trainer ends an epoch like the plain loop",
       .loop = with_trainer<hf_trainer, end_epochs_plainly>},
      {.name = "one-pass",
       .part = trainer,
       .about = "the Trainer does not go round the data",
       .loop = with_trainer<hf_trainer,
                            [](Loop& loop) { loop.epochs = loop.goes_round() ? 1 : loop.epochs; }>},
  };
}

}  // namespace lockstep::fuzz

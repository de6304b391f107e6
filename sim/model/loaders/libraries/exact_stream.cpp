#include <lockstep/core/exact_stream.hpp>

#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// Shuffling and mixing change no count, so the rows are laid out in the order of their sources.
void lay_out(const Pass& pass, LayoutSink& sink) {
  sink.budget().spend(pass.sources);
  const StreamOrder order(pass.rows_left(), 1, std::nullopt, 0);
  const ExactStreamPlanner planner({{0, order.rows()}}, pass.shape, pass.scenario.smallest_batch(),
                                   pass.scenario.grad_accum);
  const auto& phases = planner.batches().phases();
  const Count first_end = phases[0].count;
  const Count second_end = first_end + phases[1].count;
  const Count last_end = second_end + phases[2].count;
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    for (Count worker = 0; worker < pass.workers; ++worker) {
      for (const Stretch& stretch : planner.stretches(rank, worker)) {
        if (pass.renumbers()) {  // One block, whatever sources it spans. The next rank's follows.
          const Count rows = stretch.end - stretch.start;
          layout.streams[worker].add(
              Run::strided(stretch.start, rows, rows, saturating_mul(rows, pass.ranks)));
          continue;
        }
        for (const Interval& rows : order.blocks_in(stretch))
          pass.add_left(layout.streams[worker], rows);
      }
    }
    for_each_turn(phases, rank, pass.ranks,
                  [&](Count size, Count count) { append_batches(layout.sizes, size, count); });
    layout.cut_as_listed(pass.batch);
    layout.declared_steps = layout.batches();
    rank += sink.end_ranks(
        pass.renumbers()
            ? ranks_until(pass, rank,
                          {first_end % pass.ranks, second_end % pass.ranks, last_end % pass.ranks})
            : 1);
  }
}

std::optional<Period> period(const Pass& pass) {
  if (!pass.scenario.mix_weights.empty()) return std::nullopt;  // Its sources cannot be merged.
  return Period{.rows = step_rows(pass, pass.ranks), .readers = pass.ranks, .tail_moves = true};
}

Count runs(const Pass& pass) {
  return pass.sources + (pass.renumbers() ? 1 : pass.ranks) * pass.workers;
}

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::strategy,
     "Load the shards with `ExactLoader(files, {batch_size}, num_workers={num_workers}, "
     "min_batch_size={least_batch}, grad_accum={grad_accum})`, from lockstep.torch."},
    {Key::drop_last, "Give ExactLoader a min_batch_size of {least_batch}."},
    {Key::min_batch_size, "Give ExactLoader a min_batch_size of {least_batch}."},
    {Key::batch_size, "Give ExactLoader a batch_size of {value}."},
    {Key::num_workers, "Give ExactLoader a num_workers of {value}."},
});

}  // namespace

const Strategy kExactStream{
    .name = "exact-stream",
    .library = "lockstep",
    .call = "lockstep.torch.ExactLoader; lockstep::ExactStreamPlanner",
    .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size, Key::mix_weights,
             Key::mix_rows},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::equal_steps, Promise::min_batch,
                 Promise::few_unread, Promise::worker_balance, Promise::exact_resume},
    .lay_out = lay_out,
    .period = period,
    .runs = runs,
    .spellings = kSpellings,
    .plans_exactly = true,
    .ignores_trainer_settings = true,
    .resumes = Resumes::by_keys,
};

}  // namespace lockstep::inline model::strategies

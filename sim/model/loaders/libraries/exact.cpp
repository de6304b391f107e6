#include <lockstep/core/exact.hpp>

#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

void lay_out(const Pass& pass, LayoutSink& sink) {
  const ExactPlanner planner(pass.total - pass.from.offset, pass.shape,
                             pass.scenario.smallest_batch(), pass.scenario.grad_accum);
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_shared_rank();
    Count row = pass.from.offset;
    Count alike = pass.ranks - rank;
    Count batches = 0;
    Count turn = rank;  // The index of the rank's first batch in this phase.
    for (const auto& [size, count] : planner.phases()) {
      const Count mine = round_robin_share(count, turn, pass.ranks);
      if (mine > 0)
        layout.streams[0].add(
            Run::strided(row + turn * size, mine * size, size, pass.ranks * size));
      append_batches(layout.sizes, size, mine);
      row += size * count;
      batches += count;
      alike = std::min(alike, ranks_until(pass, rank, {batches % pass.ranks}));
      turn = (turn + pass.ranks - count % pass.ranks) % pass.ranks;
    }
    layout.cut_as_listed(pass.batch);
    layout.declared_steps = layout.batches();
    rank += sink.end_ranks(alike);
  }
}

std::optional<Period> period(const Pass& pass) {
  return Period{.rows = step_rows(pass, pass.ranks), .readers = pass.ranks, .tail_moves = true};
}

// ExactBatchSampler may drop rows to equalise the ranks, so `predict` needs ExactPlanner itself.
constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::strategy,
     "Read the batches of {batch_size} that lockstep::ExactPlanner gives each rank in "
     "Mode::predict; it needs rows by index.",
     "", Mode::predict},
    {Key::strategy,
     "Load a map-style dataset with `DataLoader(dataset, "
     "batch_sampler=ExactBatchSampler(len(dataset), {batch_size}, min_batch_size={least_batch}, "
     "grad_accum={grad_accum}))`, from lockstep.torch."},
    {Key::drop_last, "Give ExactBatchSampler or ExactPlanner a min_batch_size of {least_batch}."},
    {Key::min_batch_size,
     "Give ExactBatchSampler or ExactPlanner a min_batch_size of {least_batch}."},
    {Key::batch_size, "Give ExactBatchSampler or ExactPlanner a batch_size of {value}."},
});

}  // namespace

const Strategy kExact{
    .name = "exact",
    .library = "lockstep",
    .call = "lockstep::ExactPlanner",
    .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size},
    .promises = {Promise::in_bounds, Promise::no_repeats, Promise::equal_steps, Promise::min_batch,
                 Promise::few_unread, Promise::worker_balance, Promise::exact_resume},
    .lay_out = lay_out,
    .period = period,
    .spellings = kSpellings,
    .plans_exactly = true,
    .resumes = Resumes::by_offset,
};

}  // namespace lockstep::inline model::strategies

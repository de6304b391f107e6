#include "sim/model/loaders/libraries/worker_parts.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

void lay_out(const Pass& pass, LayoutSink& sink) {
  const bool sharded = pass.variant == "stride";
  const Count readers = pass.ranks * pass.workers;
  if (sharded) sink.facts.loads_per_row = readers;
  if (sharded && pass.renumbers()) {
    renumber_by_reader(pass, sink,
                       [readers](Count reader, Count index) { return reader + index * readers; });
    return lay_out_parts(pass, sink, pass.workers, pass.drop_under);
  }
  Count slot = 0;
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    for (Stream& stream : layout.streams) {
      stream.add(sharded ? round_robin_blocks(pass.total, 1, slot++, readers)
                         : Run::range(0, pass.total));
    }
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

std::optional<Period> period(const Pass& pass) {
  return pass.variant == "stride" ? period_by_worker(pass) : std::nullopt;
}

constexpr std::array kVariants{

    Variant{.name = "stride",
            .about = "worker w of rank r keeps row i if i % (W*K) == r*K + w",
            .promises = {Promise::no_repeats},
            .alternatives = "unsharded"},
    Variant{.name = "unsharded",
            .about = "every worker of every rank yields all the rows",
            .promises = {Promise::equal_steps},
            .alternatives = "stride"},
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::variant,
     "In __iter__, set `info = get_worker_info()` and `worker, workers = (info.id, "
     "info.num_workers) if info else (0, 1)`. Then return `islice(rows, rank * workers + worker, "
     "None, world_size * workers)`.",
     "stride"},
});

}  // namespace

const Strategy kTorchIterable{
    .name = "torch-iterable",
    .library = "PyTorch 2.13.0",
    .call = "DataLoader over a hand-written IterableDataset",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds, Promise::worker_balance},
    .lay_out = lay_out,
    .period = period,
    .spellings = kSpellings,
};

}  // namespace lockstep::inline model::strategies

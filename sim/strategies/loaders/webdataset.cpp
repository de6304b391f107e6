#include "sim/strategies/patterns.hpp"
#include "sim/support/error.hpp"

namespace lockstep::strategies {
namespace {

constexpr std::array kVariants{
    Variant{"split", "each worker reads its own shards once", {}, {Promise::no_repeats}},
    Variant{"with-epoch",
            ".with_epoch(epoch_rows): each worker yields that many rows, going round",
            {Key::epoch_rows},
            {Promise::equal_steps, Promise::worker_balance}},
};

void lay_out(const Pass& pass, LayoutSink& sink) {
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    deal_sources(pass, layout, rank, pass.sources, pass.ranks);
    for (Stream& stream : layout.streams) {
      if (stream.lap == 0) return sink.raise("a worker has no rows");
      if (pass.variant == "with-epoch") stream.cycled_to = pass.scenario.epoch_rows;
    }
    layout.cut(pass.batch, pass.drop_under);
    sink.end_rank();
  }
}

void validate(const Pass& pass) {
  if (pass.variant == "with-epoch" && !pass.scenario.epoch_rows) {
    bad_input("variant with-epoch needs epoch_rows: the rows that each worker yields");
  }
}

}  // namespace

const Strategy kWebDataset{
    .name = "webdataset",
    .library = "webdataset 1.0.2",
    .call = "DataLoader(WebDataset(urls, nodesplitter=split_by_node))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last},
    .promises = {Promise::in_bounds},
    .lay_out = lay_out,
    .validate = validate,
    .order_matters = true,
};

}  // namespace lockstep::strategies

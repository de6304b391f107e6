#include <iterator>

#include "sim/base/error.hpp"
#include "sim/model/loaders/strategy.hpp"

namespace lockstep::inline model::strategies {
namespace {

/// Only batch sizes are known, so the ranks are assumed to read consecutive rows, wrapping round.
void lay_out(const Pass& pass, LayoutSink& sink) {
  Count row = 0;
  for (const BatchSizes& batches : pass.scenario.batches_in(pass.from.epoch)) {
    RankLayout& layout = sink.begin_shared_rank();
    for (const BatchRun& run : batches) append_batches(layout.sizes, run.size, run.count);
    layout.cut_as_listed(pass.batch);
    Stream& stream = layout.streams[0];
    if (stream.length > 0) {
      const Count ahead = std::min(stream.length, pass.total - row);
      stream.add(Run::range(row, ahead));
      stream.add(Run::range(0, std::min(stream.length - ahead, row)));
      row = (stream.length > ahead ? stream.length - ahead : row + ahead) % pass.total;
    }
    sink.budget().spend(std::ssize(batches));
    sink.end_rank();
  }
}

void validate(const Pass& pass) {
  const Scenario& scenario = pass.scenario;
  const bool by_epoch = !scenario.batches_by_epoch.empty();
  const char* key = by_epoch ? "batches_by_epoch" : "batches";
  if (!by_epoch && scenario.batches.empty()) {
    bad_input("strategy explicit needs batches, such as [[[4,3]],[[4,4]]] for two ranks");
  }
  const Count listed = by_epoch ? std::ssize(scenario.batches_by_epoch) : 1;
  if (by_epoch && listed < scenario.epochs) {
    bad_input("batches_by_epoch lists {} epochs, but epochs is {}", listed, scenario.epochs);
  }
  for (Count epoch = 0; epoch < listed; ++epoch) {
    const JobBatches& ranks = scenario.batches_in(epoch);
    if (std::ssize(ranks) != pass.ranks)
      bad_input("{} lists {} ranks, but world_size is {}", key, ranks.size(), pass.ranks);
    Count total_batches = 0;
    for (const BatchSizes& batches : ranks) {
      for (const BatchRun& run : batches) {
        total_batches = add_reads(total_batches, run.count);
        if (pass.total == 0 && run.size > 0 && run.count > 0)
          bad_input("{} has rows to read, but rows is 0", key);
      }
    }
  }
}

}  // namespace

const Strategy kExplicit{
    .name = "explicit",
    .library = "any loader",
    .call = "the batch sizes that you list in `batches`",
    .keys = {Key::num_workers, Key::batches, Key::batches_by_epoch},
    .promises = {Promise::in_bounds},
    .lay_out = lay_out,
    .validate = validate,
};

}  // namespace lockstep::inline model::strategies

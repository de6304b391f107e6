#include <numeric>

#include "sim/base/error.hpp"
#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {
namespace {

constexpr std::array kVariants{
    Variant{"relaxed", "partition_algo=\"relaxed\", which on a fresh start equals \"orig\""},
};

/// The rows are cut into one list per canonical node, padded to one length and interleaved. That
/// global order is split round-robin over the real nodes, and then over each node's ranks.
class Partition {
 public:
  Partition(const Pass& pass, Count nodes, Count lists)
      : total_(pass.total),
        ranks_(pass.ranks),
        nodes_(nodes),
        lists_(lists),
        node_ranks_(pass.ranks / nodes),
        nodes_per_list_(std::max<Count>(nodes / lists, 1)),
        list_rows_(ceil_div(total_, lists)),
        pad_((nodes_per_list_ - list_rows_ % nodes_per_list_) % nodes_per_list_),
        tiny_(total_ < lists || (total_ == lists && lists < nodes)),
        node_items_(multiply_reads(lists, add_reads(list_rows_, pad_)) / nodes) {}

  bool can_pad() const { return tiny_ || pad_ == 0 || list_rows_ >= pad_ + nodes_per_list_ - 1; }

  void fill(Stream& stream, Count rank) const {
    const Count node = rank / node_ranks_;
    const Count local = rank % node_ranks_;

    // A rank takes every W-th global position. While every list still has rows of its own, that is
    // a fixed stride through each of a few lists in turn.
    const Count first = node + nodes_ * local;
    const Count plain = tiny_ ? 0 : round_robin_share(lists_ * (list_rows_ - 1), first, ranks_);
    const Count common = std::gcd(ranks_, lists_);
    const Count lanes = std::min(plain, lists_ / common);
    for (Count lane = 0; lane < lanes; ++lane) {
      const Count position = first + lane * ranks_;
      stream.add(Run::strided(row_at(position), round_robin_share(plain, lane, lanes), 1,
                              ranks_ / common));
    }
    stream.lanes = lanes;

    for (Count item = plain; item < ceil_div(node_items_, node_ranks_); ++item) {
      stream.add(Run::range(row_at(node + nodes_ * unpadded(item, local)), 1));
    }
  }

  /// Counts the ranks from this one on that are alike. See end_ranks.
  Count ranks_like(Count rank) const {
    if (nodes_ != lists_ || list_rows_ / 2 < node_ranks_) return 1;
    const Count local = rank % node_ranks_;
    const Count last = (list_rows_ - 1) % node_ranks_;  // This rank reads its list's last row.
    return local == last ? 1 : (local < last ? last : node_ranks_) - local;
  }

 private:
  /// Returns the position in the node's list that a rank's item reads. Padding repeats a position.
  Count unpadded(Count item, Count local) const {
    const Count past_end = item * node_ranks_ - node_items_ + local;
    if (past_end < 0) return node_items_ + past_end;
    const Count added = node_ranks_ - node_items_ % node_ranks_;
    const Count copied_from = node_items_ - node_ranks_ - added + 1;
    return copied_from >= 0 ? copied_from + past_end : past_end % node_items_;
  }

  Count row_at(Count position) const {
    const Count list = position % lists_;
    Count item = position / lists_;
    if (tiny_) return (list * (list_rows_ + pad_) + item) % total_;
    if (item >= list_rows_) item -= pad_ + nodes_per_list_ - 1;
    return std::min(scaled(list, total_, lists_) + item, scaled(list + 1, total_, lists_) - 1);
  }

  Count total_;
  Count ranks_;
  Count nodes_;
  Count lists_;
  Count node_ranks_;
  Count nodes_per_list_;
  Count list_rows_;
  Count pad_;
  bool tiny_;
  Count node_items_;
};

Count canonical_nodes(const Pass& pass) {
  return pass.scenario.num_canonical_nodes.value_or(pass.scenario.num_nodes);
}

void lay_out(const Pass& pass, LayoutSink& sink) {
  const Count nodes = pass.scenario.num_nodes;
  const Count lists = canonical_nodes(pass);
  if (lists % nodes != 0 && nodes % lists != 0)
    return sink.raise("neither node count divides the other");
  if (pass.total == 0) return sink.raise("the dataset is empty");
  const Partition partition(pass, nodes, lists);
  if (!partition.can_pad()) return sink.raise("too few rows to pad a canonical node");

  const Count length = ceil_div(pass.total, pass.ranks);
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_shared_rank();
    partition.fill(layout.streams[0], rank);
    layout.cut(pass.batch, pass.drop_under);
    layout.declared_steps =
        pass.shape.drop_last ? length / pass.batch : ceil_div(length, pass.batch);
    rank += sink.end_ranks(partition.ranks_like(rank));
  }
}

void validate(const Pass& pass) {
  if (pass.ranks % pass.scenario.num_nodes != 0) {
    bad_input("num_nodes ({}) must divide world_size ({})", pass.scenario.num_nodes, pass.ranks);
  }
}

std::optional<Period> period(const Pass& pass) {
  const Count step = step_rows(pass, pass.ranks);
  const Count lists = canonical_nodes(pass);
  return Period{saturating_mul(step, lists / std::gcd(lists, step))};
}

Count runs(const Pass& pass) { return pass.ranks * canonical_nodes(pass); }

constexpr auto kSpellings = std::to_array<Spelling>({
    {Key::batch_size, "Pass batch_size={value} to both StreamingDataset and DataLoader."},
});

}  // namespace

const Strategy kMosaicStreaming{
    .name = "mosaic-streaming",
    .library = "MosaicML streaming 0.14.0.dev0 (89e7bb9)",
    .call = "DataLoader(StreamingDataset(batch_size=...))",
    .variants = kVariants,
    .keys = {Key::num_workers, Key::drop_last, Key::num_nodes, Key::num_canonical_nodes},
    .promises = {Promise::in_bounds, Promise::equal_steps, Promise::one_short_batch,
                 Promise::worker_balance},
    .lay_out = lay_out,
    .validate = validate,
    .period = period,
    .runs = runs,
    .spellings = kSpellings,
    .length_excuse = "it leaves out only the padding",
};

}  // namespace lockstep::inline model::strategies

// The recorded table cannot show which rows the padding copies, so this builds the lists in full.
#include <iterator>

#include "fuzz/oracles/row_model.hpp"
#include "tests/support/jobs.hpp"

using namespace lockstep;
using namespace lockstep::fuzz;
using namespace lockstep::test;

namespace {

using Rows = std::vector<Count>;

Rows canonical_list(Count total, Count lists, Count nodes, Count list) {
  const Count length = (total + lists - 1) / lists;
  const Count ratio = lists < nodes ? nodes / lists : 1;
  Count pad = 0;
  while ((length + pad) % ratio != 0) ++pad;
  Rows rows;
  if (total < lists || (total == lists && lists < nodes)) {
    for (Count item = 0; item < length + pad; ++item)
      rows.push_back((list * (length + pad) + item) % total);
    return rows;
  }
  for (Count row = list * total / lists; row < (list + 1) * total / lists; ++row)
    rows.push_back(row);
  if (std::ssize(rows) < length) rows.push_back(rows.back());
  for (Count copy = 0; copy < pad; ++copy) rows.push_back(rows.at(length - pad - ratio + 1 + copy));
  return rows;
}

Rows rank_rows(Count total, Count lists, Count nodes, Count ranks, Count rank) {
  const Count node_ranks = ranks / nodes;
  const Count length = std::ssize(canonical_list(total, lists, nodes, 0));
  Rows node;
  for (Count place = rank / node_ranks; place < lists * length; place += nodes) {
    node.push_back(canonical_list(total, lists, nodes, place % lists)[place / lists]);
  }
  const Count held = std::ssize(node);
  const Count added = (node_ranks - held % node_ranks) % node_ranks;
  for (Count i = 0; i < added; ++i)
    node.push_back(
        node[held >= node_ranks + added - 1 ? held - node_ranks - added + 1 + i : i % held]);
  Rows rows;
  for (Count place = rank % node_ranks; place < std::ssize(node); place += node_ranks)
    rows.push_back(node[place]);
  return rows;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mosaic_rows_test)

BOOST_AUTO_TEST_CASE(each_rank_reads_the_same_rows_in_the_same_order) {
  SeededChoices draw(1);
  int compared = 0;
  for (int round = 0; round < 1000; ++round) {
    const Count nodes = draw.between(1, 6);
    const Count ranks = nodes * draw.between(1, 4);
    const Count lists = draw.one_in(2) ? nodes * draw.between(1, 4) : draw.between(1, 3);
    const Count total = draw.between(1, 70);
    const Job mosaic =
        job(fmt::format("'strategy':'mosaic-streaming','rows':[{}],'batch_size':3,'world_size':{},'"
                        "num_nodes':{},'num_canonical_nodes':{}",
                        total, ranks, nodes, lists));
    const RowModel model = model_rows(mosaic);
    for (Count rank = 0; rank < std::ssize(model.ranks); ++rank, ++compared) {
      Rows rows;
      for (const auto& batch : model.ranks[rank].batches)
        rows.insert(rows.end(), batch.rows.begin(), batch.rows.end());
      BOOST_TEST(rows == rank_rows(total, lists, nodes, ranks, rank), flags_of(mosaic.scenario()));
    }
  }
  BOOST_TEST(compared > 3000);
}

BOOST_AUTO_TEST_SUITE_END()

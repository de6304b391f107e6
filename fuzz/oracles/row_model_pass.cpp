#include "fuzz/oracles/row_model_pass.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "fuzz/oracles/row_model_loop.hpp"

namespace lockstep::fuzz {
namespace {

using Batch = RowModel::Batch;

std::vector<Count> one_lap(const Stream& stream, Budget& budget) {
  std::vector<std::deque<Count>> lists;
  for (const Run& run : stream.runs) {
    budget.spend(run.count);
    auto& list = lists.emplace_back();
    for (Count block_start = run.first, taken = 0; std::ssize(list) < run.count; ++taken) {
      if (run.stride != 0 && taken == run.block) {
        block_start += run.stride;
        taken = 0;
      }
      list.push_back(block_start + taken);
    }
  }
  std::vector<Count> rows;
  while (stream.lanes > 0 && !lists[0].empty()) {
    for (std::size_t lane = 0; lane < stream.lanes && !lists[lane].empty(); ++lane) {
      rows.push_back(lists[lane].front());
      lists[lane].pop_front();
    }
  }
  for (const auto& list : lists) rows.insert(rows.end(), list.begin(), list.end());
  return rows;
}

class Reader final : public LayoutSink {
 public:
  Reader(const Job& job, Count limit, Budget& rows)
      : job_(job), scenario_(job.scenario()), limit_(limit), rows_(rows) {}

  ModelPass read(PassStart from) {
    from.to_the_end = true;
    if (scenario_.stop_together && !scenario_.endless) {
      read_once(from);
      common_end_ = fewest_;
    }
    return read_once(from);
  }

 private:
  ModelPass read_once(const PassStart& from) {
    pass_ = {};
    rows_.spend(job_.rows_in(from.epoch));
    pass_.reads.assign(job_.rows_in(from.epoch), 0);
    job_.lay_out(from, *this, rows_);
    pass_.raises = !facts.error.empty();
    return std::move(pass_);
  }

  std::deque<Batch> batches_of(const RankLayout& layout, std::size_t turn,
                               const std::vector<Count>& lap, Count limit) {
    const Stream& stream = layout.streams[turn];
    std::vector<Count> sizes;
    if (scenario_.endless) {
      rows_.spend(limit);
      sizes.assign(lap.empty() ? 0 : limit, layout.batch_size);
    } else if (!layout.sizes.empty()) {
      std::size_t number = 0;
      for (const BatchRun& run : layout.sizes) {
        rows_.spend(run.count);
        for (Count batch = 0; batch < run.count; ++batch) {
          if (number++ % layout.streams.size() == turn) sizes.push_back(run.size);
        }
      }
    } else if (job_.variant().keys.contains(Key::epoch_batches)) {
      rows_.spend(*scenario_.epoch_batches);
      for (Count left = 0; !lap.empty() && std::ssize(sizes) < scenario_.epoch_batches;
           left -= sizes.back()) {
        if (left == 0) left = std::ssize(lap);
        sizes.push_back(std::min(left, layout.batch_size));
      }
    } else {
      rows_.expect(stream.length);
      for (Count left = stream.length; left > 0; left -= layout.batch_size)
        sizes.push_back(std::min(left, layout.batch_size));
    }
    std::deque<Batch> batches;
    std::size_t position = 0;
    for (const Count size : sizes) {
      rows_.spend(size);
      Batch& batch = batches.emplace_back();
      while (std::ssize(batch.rows) < size) batch.rows.push_back(lap.at(position++ % lap.size()));
    }
    return batches;
  }

  void take(Count rank, RankLayout& layout) override {
    RowModel::Rank& seen = pass_.ranks.emplace_back();
    if (!scenario_.endless && !scenario_.stop_together) seen.declared_steps = layout.declared_steps;
    if (scenario_.declared_steps) seen.declared_steps = scenario_.declared_steps->of(rank);
    Count limit = scenario_.endless && limit_ == kMaxCount
                      ? saturating_mul(*scenario_.max_steps, scenario_.grad_accum)
                      : limit_;
    if (const auto& given = scenario_.limit_batches) {
      const auto declared = static_cast<double>(seen.declared_steps.value_or(0));
      limit =
          std::min(limit, given->share ? static_cast<Count>(std::floor(*given->share * declared))
                                       : given->batches);
    }
    if (seen.declared_steps > limit) seen.declared_steps = limit;
    const bool length_stops_it =
        LoopRules(scenario_).stops_at_length() && seen.declared_steps.value_or(limit) < limit;
    if (length_stops_it) limit = *seen.declared_steps;

    std::vector<std::deque<Batch>> queues;
    std::vector<std::size_t> lap_rows;
    for (const Stream& stream : layout.streams) {
      const std::vector<Count> lap = one_lap(stream, rows_);
      queues.push_back(batches_of(layout, queues.size(), lap, limit));
      lap_rows.push_back(lap.size());
      pass_.has_lanes |= stream.lanes > 1;
    }
    Count in_all = 0;
    for (const auto& queue : queues) in_all += std::ssize(queue);
    if (!layout.stalls) fewest_ = std::min(fewest_, in_all);
    const auto any_left = [&] {
      return std::ssize(seen.batches) < common_end_ &&
             std::ranges::any_of(queues, [](const auto& queue) { return !queue.empty(); });
    };
    std::vector<std::size_t> delivered(queues.size());
    for (std::size_t turn = 0; std::ssize(seen.batches) < limit && any_left();
         turn = (turn + 1) % queues.size()) {
      if (queues[turn].empty()) continue;
      Batch batch = std::move(queues[turn].front());
      queues[turn].pop_front();
      batch.worker = layout.shared ? std::ssize(seen.batches) % job_.shape().num_workers
                                   : static_cast<Count>(turn);
      for (const Count row : batch.rows) {
        if (++delivered[turn] <= lap_rows[turn] || !scenario_.endless) ++pass_.reads.at(row);
      }
      seen.batches.push_back(std::move(batch));
    }

    seen.outruns_length = length_stops_it && any_left() && !scenario_.endless;
    const auto [least, most] = std::ranges::minmax(delivered);
    pass_.skewed |= static_cast<Count>(most - least) > layout.batch_size;
    pass_.some_cut |= any_left() || scenario_.endless;
    pass_.all_reach_limit &= std::ssize(seen.batches) == limit;
    pass_.stalls |= layout.stalls;
    pass_.workers_drop |= layout.workers_drop_last;
    pass_.full_batch = layout.batch_size;
  }

  const Job& job_;
  const Scenario& scenario_;
  Count limit_;
  Count fewest_ = kMaxCount;
  Count common_end_ = kMaxCount;
  Budget& rows_;
  ModelPass pass_;
};

}  // namespace

bool ModelPass::is_uneven() const {
  return std::ranges::any_of(
      ranks, [&](const auto& rank) { return rank.batches.size() != ranks[0].batches.size(); });
}

ModelPass model_pass(const Job& job, const PassStart& from, Count limit, Budget& rows) {
  return Reader(job, limit, rows).read(from);
}

std::vector<Count> reads_before(const Job& job, Count epoch) {
  std::vector<Count> reads(job.rows_in(epoch));
  if (epoch > 0 || job.checkpoint() == nullptr) return reads;
  for (const CheckpointKey& key : job.checkpoint()->keys) {
    for (Count row = key.start; row <= key.last; ++row) reads[job.starts()[key.source] + row] = 1;
  }
  return reads;
}

}  // namespace lockstep::fuzz

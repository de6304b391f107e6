#include "sim/check/ledger/epoch_plan.hpp"

#include <iterator>

#include "sim/base/choices.hpp"
#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {

EpochPlan::EpochPlan(const Job& job, ResumePoint from, Count limit, std::uint64_t seed,
                     bool may_renumber, Budget& budget)
    : job_(job), from_(std::move(from)), may_renumber_(may_renumber) {
  const Scenario& scenario = job.scenario();
  const JobShape& shape = job.shape();
  const Count readers = shape.world_size * shape.num_workers;
  Budget::hold<BatchCursor>(readers);
  if (scenario.shuffle_buffer > 1)
    Budget::hold<BatchCursor::Piece>(saturating_mul(readers, scenario.shuffle_buffer));
  rules_ = {.shuffle_buffer = scenario.shuffle_buffer,
            .depends_on_data = scenario.depends_on_data(),
            .keep_rate = scenario.keep_rate,
            .cost_limit = scenario.batch_cost_size,
            .least_cost = scenario.row_cost.front(),
            .most_cost = scenario.row_cost.back(),
            .budget = &budget};
  SinkOf sink([&](Count number, RankLayout& layout) { add_rank(number, layout, limit, seed); });
  if (rules_.depends_on_data && job.stops_together()) {
    // Only a replay of every rank shows which runs out first.
    job.lay_out(start(), sink, budget);
    ranks_.clear();
    streams_.clear();
    summary.clear();
  } else if (rules_.needs_replay()) {
    common_end_ = job.common_end(start(), budget);
  }
  job.lay_out(start(), sink, budget);
  summary.loader = sink.facts;
}

Count EpochPlan::fewest_optimizer_steps() const {
  const Loop& loop = job_.loop();
  Count fewest = kMaxCount;
  for (const RankGroup& group : summary.groups())
    fewest = std::min(
        fewest, loop.optimizer_steps(group.steps, group.declared_steps, from_.batches_done()));
  return fewest;
}

PassStart EpochPlan::start() const {
  PassStart start = job_.start_of(from_.epoch);
  if (from_.remainder) start.remainder = from_.remainder.get();
  start.offset = from_.offset;
  start.may_renumber = may_renumber_;
  start.to_the_end = rules_.needs_replay();
  return start;
}

void EpochPlan::add_rank(Count number, RankLayout& layout, Count limit, std::uint64_t seed) {
  if (layout.declared_steps) *layout.declared_steps += from_.batches_before;
  limit = trainer_limit(job_, number, limit, layout, from_.batches_before);
  if (limit != kMaxCount) limit = std::max<Count>(limit - from_.batches_before, 0);
  const bool endless = job_.scenario().endless;
  // A replay applies the limit itself, but an endless stream must be cut first.
  if (!rules_.needs_replay() || endless) summary.limit += apply_limit(job_, limit, layout);

  rules_.batch_size = summary.batch_size = layout.batch_size;
  rules_.drop_under = job_.shape().drop_last ? layout.batch_size : job_.shape().min_batch_size;
  summary.workers_drop_last = layout.workers_drop_last;
  ranks_.push_back({streams_.size(), std::ssize(layout.streams), layout.batches(), layout.shared,
                    layout.stalls});
  const Count turns = std::ssize(layout.streams);
  for (Count turn = 0; turn < turns; ++turn) {
    const Stream& stream = layout.streams[turn];
    const Count uncut =
        layout.sizes.empty() ? stream.cycled_to.value_or(stream.lap) : stream.length;
    // A filter that acts before the split treats every rank alike.
    const std::size_t index =
        streams_.size() -
        (job_.filters_before_split() && rules_.depends_on_data ? ranks_.back().first_stream : 0);
    const std::uint64_t key = scramble(scramble(scramble(seed) + from_.epoch) + index);
    streams_.push_back({endless && stream.lap > 0 ? kMaxCount : uncut, stream.pattern,
                        layout.sizes.empty() ? stream.batches()
                                             : round_robin_share(ranks_.back().steps, turn, turns),
                        key, layout.sizes_of(turn)});
  }

  const auto order =
      rules_.needs_replay() ? replay(number, limit) : layout.delivery_order(*rules_.budget);
  if (!rules_.needs_replay() || limit == kMaxCount) summary.add_worker_gap(number, layout.totals);
  batches_.clear();
  append_batches(batches_, layout.batch_size, from_.batches_before);
  for (const BatchRun& run : order) append_batches(batches_, run.size, run.count);
  summary.add_rank(batches_, layout.declared_steps, layout.stalls, layout.batches_past_length);
}

std::span<const BatchRun> EpochPlan::replay(Count number, Count limit) {
  BatchSizes& batches = replayed_;
  Rank& rank = ranks_[number];
  std::vector<std::pair<BatchCursor, StreamPlan*>> active;
  for (Count stream = 0; stream < rank.streams; ++stream) {
    active.emplace_back(cursor(number, stream, 0), &streams_[rank.first_stream + stream])
        .second->batches = 0;
  }
  // Only the first changes of batch size are recorded, to bound memory. They are enough for every
  // finding but small-batch, so the first batch that is too small is also kept.
  const auto kept_exact = static_cast<std::size_t>(64 + 2 * rank.streams);
  bool any_too_small = false;
  batches.clear();
  rank.steps = 0;
  for (std::size_t turn = 0; !active.empty(); turn = turn < active.size() ? turn : 0) {
    const Count rows = active[turn].first.next();
    if (rows == BatchCursor::kNoBatch) {
      active.erase(active.begin() + static_cast<std::ptrdiff_t>(turn));
      continue;
    }
    if (rank.steps == common_end_) break;
    if (rank.steps == limit) {
      summary.limit.cut = true;
      break;
    }
    const bool first_too_small =
        rows < job_.scenario().smallest_batch() && !std::exchange(any_too_small, true);
    append_batches(batches,
                   batches.size() < kept_exact || first_too_small ? rows : rules_.batch_size, 1);
    ++active[turn++].second->batches;
    ++rank.steps;
  }
  if (active.empty() && job_.stops_together() && !rank.stalls)
    common_end_ = std::min(common_end_, rank.steps);
  summary.limit.missed |= rank.steps < limit;
  return batches;
}

void EpochPlan::batches_by_stream(Count number, Count taken, std::vector<Count>& batches) const {
  const Rank& rank = ranks_[number];
  batches.clear();
  for (Count stream = 0; stream < rank.streams; ++stream)
    batches.push_back(streams_[rank.first_stream + stream].batches);
  if (taken < rank.steps) keep_first_turns(batches, taken);
}

void EpochPlan::batches_by_worker(Count number, Count taken, std::vector<Count>& batches) const {
  batches_by_stream(number, taken, batches);
  const Count workers = job_.shape().num_workers;
  const Count shared_batches = batches[0];
  batches.resize(workers);
  if (!ranks_[number].shared) return;
  for (Count worker = 0; worker < workers; ++worker)
    batches[worker] = round_robin_share(shared_batches, worker, workers);
}

std::vector<Count> EpochPlan::batches_below(Count row) const {
  std::vector<Count> batches;
  SinkOf sink([&](Count /*rank*/, const RankLayout& layout) {
    Count& own = batches.emplace_back();
    for (const Stream& stream : layout.streams) {
      Count rows = 0;
      for (const Run& run : stream.runs) rows += run.rows_below(row);
      // A stream that goes round comes back to those rows.
      const bool comes_back = rows > 0 && (job_.scenario().endless || stream.length > stream.lap);
      own = saturating_add(own, comes_back ? kMaxCount : ceil_div(rows, layout.batch_size));
    }
  });
  job_.lay_out(start(), sink, *rules_.budget);
  return batches;
}

BatchCursor EpochPlan::cursor(Count number, Count stream, Count batches) const {
  const Rank& rank = ranks_[number];
  BatchCursor cursor(rules_, streams_[rank.first_stream + stream]);
  cursor.skip(batches);
  return cursor;
}

void EpochPlan::for_each_stream(
    const std::function<Count(Count)>& taken,
    const std::function<void(const Stream&, const BatchCursor&)>& visit) const {
  std::vector<Count> batches;
  SinkOf sink([&](Count number, const RankLayout& layout) {
    batches_by_stream(number, taken(number), batches);
    for (Count stream = 0; stream < std::ssize(batches); ++stream) {
      BatchCursor at = cursor(number, stream, batches[stream]);
      at.pass_filtered_end();
      visit(layout.streams[stream], at);
    }
  });
  job_.lay_out(start(), sink, *rules_.budget);
}

}  // namespace lockstep::check

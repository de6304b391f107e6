#include "sim/model/layout/rank_layout.hpp"

#include <iterator>
#include <utility>

namespace lockstep::inline model {

void keep_first_turns(std::span<Count> batches, Count turns) {
  // The rank takes whole rounds while turns last, then one more batch from the first workers.
  Count rounds = 0;
  while (true) {
    Count active = 0;
    Count shortest = kMaxCount;
    for (const Count count : batches) {
      if (count <= rounds) continue;
      ++active;
      shortest = std::min(shortest, count);
    }
    const Count more = active == 0 ? 0 : std::min(shortest - rounds, turns / active);
    if (more == 0) break;
    rounds += more;
    turns -= more * active;
  }
  for (Count& count : batches) {
    if (count > rounds) count = rounds + (turns-- > 0 ? 1 : 0);
  }
}

BatchSizes RankLayout::sizes_of(Count stream) const {
  BatchSizes own;
  for_each_turn(sizes, stream, std::ssize(streams),
                [&](Count size, Count count) { append_batches(own, size, count); });
  return own;
}

void RankLayout::cut_as_listed(Count batch) {
  batch_size = batch;
  const Count turns = std::ssize(streams);
  for (Count index = 0; index < turns; ++index) {
    Stream& stream = streams[index];
    stream.length = 0;
    stream.pattern = {};
    for_each_turn(sizes, index, turns, [&](Count size, Count count) {
      stream.length = add_reads(stream.length, multiply_reads(size, count));
    });
  }
  add_up();
}

void RankLayout::add_up() {
  totals = {};
  for (const Stream& stream : streams) totals.add(stream);
}

void RankLayout::stop_after(Count limit) {
  if (batches() <= limit) return;
  if (!sizes.empty()) {
    for (BatchRun& run : sizes) {
      run.count = std::min(run.count, limit);
      limit -= run.count;
    }
    std::erase_if(sizes, [](const BatchRun& run) { return run.count == 0; });
    return cut_as_listed(batch_size);
  }

  std::vector<Count> taken;
  std::ranges::transform(streams, std::back_inserter(taken), &Stream::batches);
  keep_first_turns(taken, limit);
  for (std::size_t worker = 0; worker < taken.size(); ++worker) {
    Stream& stream = streams[worker];
    stream.pattern = stream.pattern.first(taken[worker]);
    stream.length = stream.pattern.rows(batch_size);
  }
  add_up();
}

void RankLayout::go_round(Count limit) {
  sizes.clear();
  const Count active =
      std::ranges::count_if(streams, [](const Stream& stream) { return stream.lap > 0; });
  Count turn = 0;
  for (Stream& stream : streams) {
    stream.pattern = {stream.lap > 0 ? round_robin_share(limit, turn++, active) : 0};
    stream.length = multiply_reads(stream.batches(), batch_size);
  }
  add_up();
}

std::span<const BatchRun> RankLayout::unusual_order(Budget& budget) {
  BatchSizes& batches = unusual_order_;
  batches.clear();
  for (const BatchRun& run : sizes) append_batches(batches, run.size, run.count);
  // This loop visits only the rounds in which some worker yields a short batch.
  Count full_taken = 0;
  for (Count round = 0;; ++round) {
    Count next = kMaxCount;
    for (const Stream& stream : streams) next = std::min(next, stream.pattern.next_short(round));
    if (next == kMaxCount) break;
    round = next;
    budget.spend(std::ssize(streams));
    Budget::hold<BatchRun>(batches.size());
    Count full_before = 0;
    for (const Stream& stream : streams) full_before += stream.pattern.first(round).full_batches;
    for (const Stream& stream : streams) {
      if (stream.pattern.next_short(round) != round) {
        full_before += round < stream.batches() ? 1 : 0;
        continue;
      }
      append_batches(batches, batch_size, full_before - full_taken);
      full_taken = full_before;
      append_batches(batches, stream.pattern.short_rows, 1);
    }
  }
  append_batches(batches, batch_size, totals.full_batches - full_taken);
  return batches;
}

}  // namespace lockstep::inline model

#include "sim/model/layout/rank_layout.hpp"

#include <iterator>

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

void RankLayout::cut_as_listed(Count batch) {
  batch_size = batch;
  Stream& stream = streams[0];
  stream.length = stream.full_batches = stream.short_rows = 0;
  for (const BatchRun& run : sizes)
    stream.length = add_reads(stream.length, multiply_reads(run.size, run.count));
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
    if (taken[worker] == stream.batches()) continue;
    stream.full_batches = taken[worker];
    stream.short_rows = 0;
    stream.length = stream.full_batches * batch_size;
  }
  add_up();
}

void RankLayout::go_round(Count limit) {
  sizes.clear();
  const Count active =
      std::ranges::count_if(streams, [](const Stream& stream) { return stream.lap > 0; });
  Count turn = 0;
  for (Stream& stream : streams) {
    stream.full_batches = stream.lap > 0 ? round_robin_share(limit, turn++, active) : 0;
    stream.short_rows = 0;
    stream.length = multiply_reads(stream.full_batches, batch_size);
  }
  add_up();
}

std::span<const BatchRun> RankLayout::unusual_order(Budget& budget) {
  BatchSizes& batches = unusual_order_;
  batches.clear();
  for (const BatchRun& run : sizes) append_batches(batches, run.size, run.count);
  Count full_left = totals.full_batches;
  Count short_left = 0;
  Count round = kMaxCount;
  for (const Stream& stream : streams) {
    if (stream.short_rows == 0) continue;
    ++short_left;
    round = std::min(round, stream.full_batches);
  }

  // This loop visits only the rounds in which some worker yields its short batch.
  for (Count full_taken = 0; short_left > 0;) {
    budget.spend(std::ssize(streams));
    Count full_before = 0;
    for (const Stream& stream : streams) full_before += std::min(stream.full_batches, round);
    Count next_round = kMaxCount;
    for (const Stream& stream : streams) {
      full_before += stream.full_batches > round ? 1 : 0;
      if (stream.short_rows == 0 || stream.full_batches < round) continue;
      if (stream.full_batches > round) {
        next_round = std::min(next_round, stream.full_batches);
        continue;
      }
      append_batches(batches, batch_size, full_before - full_taken);
      append_batches(batches, stream.short_rows, 1);
      full_left -= full_before - full_taken;
      full_taken = full_before;
      --short_left;
    }
    round = next_round;
  }
  append_batches(batches, batch_size, full_left);
  return batches;
}

}  // namespace lockstep::inline model

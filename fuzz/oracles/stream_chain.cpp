#include "fuzz/oracles/stream_chain.hpp"

#include <algorithm>

namespace lockstep::fuzz {
namespace {

using Stretches = std::vector<Stretch>;

constexpr Count kMostWalked = 20'000;

/// Moves the first `rows` positions of `from` to `to`. False if there are too few.
bool move_first(Count rows, Stretches& from, Stretches& to) {
  while (rows > 0 && !from.empty()) {
    Stretch& first = from.front();
    const Count taken = std::min(rows, first.end - first.start);
    to.push_back({first.start, first.start + taken});
    rows -= taken;
    first.start += taken;
    if (first.start == first.end) from.erase(from.begin());
  }
  return rows == 0;
}

bool cover_once(Stretches parts, Count rows) {
  std::erase_if(parts, [](const Stretch& part) { return part.start == part.end; });
  std::ranges::sort(parts, {}, &Stretch::start);
  Count end = 0;
  for (const Stretch& part : parts) {
    if (part.start != std::exchange(end, part.end)) return false;
  }
  return end == rows;
}

/// Takes each worker's batches one at a time, as a DataLoader would.
bool goes_on_from(const ExactStreamPlanner& planner, const JobShape& shape, Count steps,
                  Stretches& read) {
  for (Count rank = 0; rank < shape.world_size; ++rank) {
    for (Count worker = 0; worker < shape.num_workers; ++worker) {
      Stretches own = planner.stretches(rank, worker);
      for (Count step = worker; step < steps; step += shape.num_workers) {
        if (!move_first(planner.batches().batch(step, rank).size, own, read)) return false;
      }
      if (own != planner.stretches(rank, worker, steps)) return false;
    }
  }
  return true;
}

}  // namespace

std::string stream_chain_fault(const Job& job, LeftAfter planted) {
  const Scenario& scenario = job.scenario();
  JobShape shape = job.shape();
  Stretches left{{0, job.total_rows()}};
  Stretches read;
  for (const Restart& restart : scenario.restarts) {
    if (saturating_mul(shape.world_size, saturating_add(shape.num_workers, restart.after_steps)) >
        kMostWalked)
      break;
    const ExactStreamPlanner planner(left, shape, scenario.smallest_batch(), scenario.grad_accum);
    const Count steps = std::min(restart.after_steps, planner.batches().steps());
    if (!goes_on_from(planner, shape, steps, read))
      return "a worker does not go on from the first row that it had not handed out";
    left = planted != nullptr ? planted(planner, steps) : planner.left_after(steps);
    Stretches all = read;
    all.insert(all.end(), left.begin(), left.end());
    if (!cover_once(std::move(all), job.total_rows()))
      return "what was read and what is left do not hold each row once";
    shape.world_size = restart.world_size.value_or(shape.world_size);
    shape.num_workers = std::max<Count>(restart.num_workers.value_or(shape.num_workers), 1);
    shape.batch_size = restart.batch_size.value_or(shape.batch_size);
  }
  return "";
}

}  // namespace lockstep::fuzz

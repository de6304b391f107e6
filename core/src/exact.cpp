#include <algorithm>
#include <lockstep/core/exact.hpp>

namespace lockstep {
namespace {

using detail::require;

/// Counts the last batches of a rank that must shrink to absorb the shortfall, none going under
/// `smallest`. At least two shrink, if the rank has two.
Count tail_length(Count batches, Count rows_each, Count batch, Count smallest) {
  if (batch == smallest) return 0;
  // Rounding up for accumulation can take batches * batch past 2^63, but not past 2^64.
  using Wide = std::uint64_t;
  const Wide shortfall = Wide(batches) * Wide(batch) - Wide(rows_each);
  const Wide slack = batch - smallest;
  return std::min(batches, std::max<Count>(2, static_cast<Count>((shortfall + slack - 1) / slack)));
}

}  // namespace

ExactPlanner::ExactPlanner(Count rows, const JobShape& shape, Count needs_rows, Count grad_accum)
    : world_size_(shape.world_size) {
  detail::validate(shape);
  require(rows >= 0, "rows must not be negative");
  require(grad_accum >= 1 && grad_accum <= kMaxBatchSize, "grad_accum must be from 1 to 2^31");

  const Count batch = shape.batch_size;
  const Count wanted = shape.mode == Mode::train ? std::max(drop_threshold(shape), needs_rows) : 1;
  const Count smallest = std::clamp<Count>(wanted, 1, batch);
  const Count round_rows = world_size_ * batch;
  const Count rows_each = rows / world_size_;
  const Count most_batches = rows_each / smallest;
  steps_ = rows / round_rows + (rows % round_rows != 0 ? 1 : 0);

  Count tail = 0;
  if (steps_ <= most_batches) {
    const Count to_whole_update = (grad_accum - steps_ % grad_accum) % grad_accum;
    if (to_whole_update <= most_batches - steps_) steps_ += to_whole_update;
    tail = tail_length(steps_, rows_each, batch, smallest);
  } else if (shape.mode == Mode::predict) {
    tail = 1;
  } else {
    --steps_;
  }

  phases_[0] = {batch, (steps_ - tail) * world_size_};
  if (tail == 0) return;
  const Count tail_rows = rows - phases_[0].count * batch;
  const Count tail_batches = tail * world_size_;
  const Count size = tail_rows / tail_batches;
  phases_[1] = {size + 1, tail_rows % tail_batches};
  phases_[2] = {size, size == 0 ? 0 : tail_batches - phases_[1].count};
}

ExactPlanner::Batch ExactPlanner::locate(Count step, Count rank) const {
  // Unsigned, since the empty batches that end a `predict` pass may be numbered past 2^63.
  auto index = static_cast<std::uint64_t>(step) * world_size_ + rank;
  Count offset = 0;
  for (const Phase& phase : phases_) {
    if (index < static_cast<std::uint64_t>(phase.count)) {
      return {offset + static_cast<Count>(index) * phase.size, phase.size};
    }
    index -= phase.count;
    offset += phase.count * phase.size;
  }
  return {offset, 0};
}

ExactPlanner::Batch ExactPlanner::batch(Count step, Count rank) const {
  require(step >= 0 && step < steps_, "step must be under steps()");
  require(rank >= 0 && rank < world_size_, "rank must be under world_size");
  return locate(step, rank);
}

Count ExactPlanner::rows_after(Count steps) const {
  require(steps >= 0 && steps <= steps_, "steps must be at most steps()");
  return locate(steps, 0).offset;
}

}  // namespace lockstep

#include "sim/explore/advise/growth.hpp"

#include <numeric>
#include <set>

#include "sim/base/error.hpp"
#include "sim/check/promises/promise_checker.hpp"
#include "sim/model/loaders/row_period.hpp"

namespace lockstep::explore {
namespace {

constexpr Count kMostPhases = 64;
constexpr Count kWholePeriodWork = 500'000;

Count rows_to_assign(const Job& job) {
  if (job.checkpoint() == nullptr) return job.total_rows();
  const std::span<const Count> left = job.checkpoint()->remainder.rows();
  return std::reduce(left.begin(), left.end());
}

/// Returns nothing if the verdict is unknown, the budget ran out, or the size is invalid.
std::optional<bool> safe_at(Count size, Job& job, Trial& trial) {
  try {
    job.edit([&](Scenario& scenario) { scenario.rows.back() = size; });
    const check::CheckResult* result = trial.check(job);
    if (result == nullptr || result->judgement.verdict() == Verdict::unknown) return std::nullopt;
    return result->judgement.verdict() == Verdict::safe;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Count> edge_sizes(const Job& job) {
  const RowPeriod period = row_period(job);
  const JobShape& shape = job.shape();
  const Count readers = period.readers > 0 ? period.readers : shape.world_size;
  const Count batch = shape.batch_size;
  const Count least = std::clamp<Count>(check::promised_batch(job), 1, batch);
  const Count needed = std::min(job.scenario().smallest_batch(), batch);
  const Count today = job.scenario().rows.back();
  const Count assigned_today = rows_to_assign(job);

  std::set<Count> sizes;
  const auto add = [&](__int128_t total) {
    const __int128_t ahead = ((total - assigned_today) % period.rows + period.rows) % period.rows;
    sizes.insert(saturating_add(today, static_cast<Count>(ahead)));
  };
  const std::set<Count> short_rows{0, 1, 2, least - 1, least, needed - 1, needed, batch - 1};
  const std::set<Count> served{0, 1, readers / shape.world_size, readers - 1};
  for (Count phase = 0; phase < std::min(job.scenario().grad_accum, kMostPhases); ++phase) {
    const __int128_t whole = __int128_t{phase} * readers * batch;
    for (const Count rows : short_rows) {
      for (const Count first_readers : served) {
        add(whole + rows * readers + first_readers);  // Split round-robin by row.
        add(whole + first_readers * batch + rows);    // Split round-robin by batch.
      }
    }
    // This is the most rows that the exact planner cannot spread over this many batches.
    add((__int128_t{assigned_today} / readers / batch + phase + 1) * readers * least - 1);
  }
  // In a small dataset the budget grows with the rows, so the first size that needs most padding is
  // the worst.
  for (const Count unit : {shape.world_size, shape.world_size * job.scenario().grad_accum})
    add(__int128_t{ceil_div(assigned_today, unit)} * unit + 1);
  return {sizes.begin(), sizes.end()};
}

Growth growth_of(Job job, Trial& trial) {
  if (job.scenario().rows.empty()) return {};
  const RowPeriod period = row_period(job);
  const Count today = job.scenario().rows.back();
  std::vector<Count> sizes = edge_sizes(job);
  bool conclusive =
      period.repeats && period.readers > 0 && job.scenario().grad_accum <= kMostPhases;
  if (!period.repeats) {
    sizes.push_back(saturating_add(today, saturating_add(job.total_rows(), period.rows)));
  } else if (saturating_mul(period.rows, check_cost(job)) <= kWholePeriodWork) {
    sizes.clear();
    for (Count more = 1; more < period.rows; ++more) sizes.push_back(saturating_add(today, more));
    conclusive = true;
  }
  for (const Count size : sizes) {
    const std::optional<bool> safe = safe_at(size, job, trial);
    if (!safe) return {};
    if (!*safe) return {.fails_at = size};
  }
  // Equal sources have only one distinct order, but once the last grows, its position matters.
  const bool shuffled = job.shuffles() && job.order_matters();
  return {.every_row_count = conclusive && (!shuffled || job.sources() == 1)};
}

void find_first_failure(Job job, Trial& trial, Growth& growth) {
  constexpr Count kWork = 2'000'000;
  if (!growth.fails_at) return;
  const Count today = job.scenario().rows.back();
  const Count reach = std::min(*growth.fails_at - today, kWork / check_cost(job));
  trial.allow(kWork);
  for (Count more = 1; more <= reach; ++more) {
    const std::optional<bool> safe = safe_at(today + more, job, trial);
    if (!safe) return;
    if (*safe) continue;
    growth = {.fails_at = today + more, .is_first_failure = true};
    return;
  }
}

}  // namespace lockstep::explore

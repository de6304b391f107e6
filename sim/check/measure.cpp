#include "sim/check/judge.hpp"

namespace lockstep::check {
namespace {

double real(Count count) { return static_cast<double>(count); }

/// The batches that the busiest worker loads.
double most_loads(const Job& job, const PassSummary& pass) {
  const JobShape& shape = job.shape();
  const Count of_rank =
      saturating_mul(pass.most_batches, pass.loader.rank_0_loads_all ? shape.world_size : 1);
  return real(std::max(pass.work.most_stream_batches, ceil_div(of_rank, shape.num_workers)));
}

}  // namespace

Measures measure(const Job& job, const PassSummary& pass) {
  const Scenario& scenario = job.scenario();
  const double ranks = real(job.shape().world_size);
  Measures measures{.sampled = job.draws_at_random()};
  if (job.loop().trains)
    measures.optimizer_steps =
        job.loop().optimizer_steps(pass.most_batches, pass.groups().front().declared_steps);
  measures.set_shares(pass.rows.unread, pass.rows.repeated, job.rows_in(0));

  const double slots = ranks * real(pass.most_batches) * real(pass.batch_size);
  if (slots > real(pass.work.rows)) measures.idle_share = (slots - real(pass.work.rows)) / slots;
  measures.read_amplification =
      real(pass.loader.loads_per_row) / (scenario.keep_rate > 0 ? scenario.keep_rate : 1);

  // Workers load while their rank computes. A rank that has no workers does both in turn.
  const double compute_ms = real(pass.most_batches) * scenario.compute_ms +
                            real(pass.work.most_rank_rows) * scenario.compute_ms_per_row;
  const double load_ms = most_loads(job, pass) * scenario.read_ms * real(pass.loader.loads_per_row);
  measures.time_s =
      (scenario.num_workers == 0 ? compute_ms + load_ms : std::max(compute_ms, load_ms)) / 1000;
  measures.rank_hours = measures.time_s * ranks / 3600;
  return measures;
}

}  // namespace lockstep::check

#include "fuzz/edges.hpp"

#include <iterator>
#include <numeric>
#include <set>

#include "sim/model/loaders/strategy.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::fuzz {
namespace {

using S = const Scenario&;

Count total(S job) { return std::accumulate(job.rows.begin(), job.rows.end(), Count{0}); }

bool beside_multiple(S job, Count unit) {
  const Count rows = total(job);
  return unit > 2 && rows >= unit - 1 && (rows % unit == 1 || rows % unit == unit - 1);
}

bool has_inner_source(S job, Count rows) {
  return job.rows.size() > 2 && std::count(job.rows.begin() + 1, job.rows.end() - 1, rows) > 0;
}

constexpr std::array kEdges{
    Edge{"no rows", Key::rows, [](S job) { return !job.rows.empty() && total(job) == 0; }},
    Edge{"more ranks than rows", Key::rows,
         [](S job) { return total(job) > 0 && total(job) < job.world_size; }},
    Edge{"rows a multiple of W*B", Key::rows,
         [](S job) {
           return total(job) > 0 && total(job) % (job.world_size * job.batch_size) == 0;
         }},
    Edge{"rows beside a multiple of B", Key::rows,
         [](S job) { return beside_multiple(job, job.batch_size); }},
    Edge{"rows beside a multiple of W*B", Key::rows,
         [](S job) {
           return job.world_size > 1 && beside_multiple(job, job.world_size * job.batch_size);
         }},
    Edge{"rows beside a multiple of W*K*B", Key::rows,
         [](S job) {
           return job.num_workers > 1 &&
                  beside_multiple(job, job.world_size * job.num_workers * job.batch_size);
         }},
    Edge{"rows past 2^31", Key::rows, [](S job) { return total(job) > Count{1} << 31; }},
    Edge{"rows past 2^53", Key::rows, [](S job) { return total(job) > Count{1} << 53; }},
    Edge{"an empty first source", Key::rows,
         [](S job) { return total(job) > 0 && job.rows.front() == 0; }},
    Edge{"an empty middle source", Key::rows, [](S job) { return has_inner_source(job, 0); }},
    Edge{"an empty last source", Key::rows,
         [](S job) { return total(job) > 0 && job.rows.back() == 0; }},
    Edge{"a source of one row", Key::rows,
         [](S job) { return job.rows.size() > 1 && std::ranges::count(job.rows, 1) > 0; }},
    Edge{"equal sources", Key::rows,
         [](S job) {
           return job.rows.size() > 1 && job.rows[0] > 0 &&
                  std::ranges::count(job.rows, job.rows[0]) == std::ssize(job.rows);
         }},
    Edge{"equal names", Key::sources,
         [](S job) {
           return std::set(job.sources.begin(), job.sources.end()).size() < job.sources.size();
         }},
    Edge{"a mix", Key::mix_weights, [](S job) { return job.mix_weights.size() > 1; }},
    Edge{"more than 32 workers", Key::num_workers, [](S job) { return job.num_workers > 32; }},
    Edge{"batches of one row", Key::batch_size, [](S job) { return job.batch_size == 1; }},
    Edge{"drop_last", Key::drop_last, [](S job) { return job.drop_last.value_or(false); }},
    Edge{"a threshold", Key::min_batch_size, [](S job) { return job.min_batch_size > 1; }},
    Edge{"eval", Key::mode, [](S job) { return job.mode == Mode::eval; }},
    Edge{"predict", Key::mode, [](S job) { return job.mode == Mode::predict; }},
    Edge{"accumulation under no_sync", Key::sync,
         [](S job) { return job.grad_accum > 1 && job.sync == Sync::step; }},
    Edge{"Lightning", Key::trainer, [](S job) { return job.trainer == TrainerId::lightning; }},
    Edge{"the Trainer going round", Key::trainer,
         [](S job) { return job.trainer == TrainerId::hf_trainer && job.max_steps; }},
    Edge{"a wrapper other than DDP", Key::wrapper,
         [](S job) { return job.wrapper != WrapperId::ddp; }},
    Edge{"a step limit", Key::limit_batches, [](S job) { return job.limit_batches.has_value(); }},
    Edge{"ranks that stop together", Key::stop_together, [](S job) { return job.stop_together; }},
    Edge{"a loaded checkpoint", Key::checkpoint, [](S job) { return !job.checkpoint.empty(); }},
    Edge{"a restart on a new shape", Key::restarts,
         [](S job) { return std::ranges::any_of(job.restarts, &Restart::states_shape); }},
    Edge{"several restarts", Key::restarts, [](S job) { return job.restarts.size() > 1; }},
    Edge{"a slow session", Key::session_ready_s,
         [](S job) { return job.session_ready_s > job.timeout_s; }},
    Edge{"a rate limit", Key::session_rate, [](S job) { return job.session_rate > 0; }},
    Edge{"faults", Key::faults, [](S job) { return job.faults; }},
    Edge{"a shuffle buffer", Key::shuffle_buffer, [](S job) { return job.shuffle_buffer > 1; }},
    Edge{"steps that depend on the data", Key::keep_rate,
         [](S job) { return job.depends_on_data(); }},
    Edge{"a ring with empty chunks", Key::elements,
         [](S ring) { return is_ring(ring) && ring.elements->of(0) < ring.world_size; }},
    Edge{"a ring that disagrees", Key::elements,
         [](S ring) { return is_ring(ring) && ring.elements->values.size() > 1; }},
    Edge{"rings back to back", Key::calls, [](S ring) { return ring.calls > 1; }},
};

}  // namespace

std::span<const Edge> all_edges() { return kEdges; }

bool applies(const Edge& edge, const Space& space) {
  const std::string& strategy = space.fixed.strategy;
  const bool may_mix = strategy.empty() || strategy_named(strategy).keys.contains(Key::mix_weights);
  if (edge.needs == Key::mix_weights && !may_mix) return false;
  return (info(edge.needs).topic == Topic::ring ? space.rings : space.jobs) &&
         !space.excluded.contains(edge.needs);
}

}  // namespace lockstep::fuzz

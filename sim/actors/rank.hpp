// One process of the job: its training loop, with the collectives that DDP really runs.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/tracer.hpp"

namespace lockstep {

struct Stage;

class Rank {
 public:
  Rank(ActorId id, Count epoch, Count step) : id_(id), epoch_(epoch), step_(step), updates_(step) {}

  /// Goes on until it must wait.
  void advance(Stage& stage);

  /// Its wait for a collective or a batch has ended.
  void resume(Stage& stage);

  void worker_has_counts(Stage& stage);

  /// After Join, a rank's checkpoints go by the steps that it shadowed as well.
  void catch_up(Count step) { step_ = step; }

  /// What it is blocked in, other than its own work.
  std::optional<Activity> waits_in() const { return waits_in_; }
  Tick waits_since() const { return since_; }
  bool has_exited() const { return next_ == Phase::exited; }
  bool is_killed() const { return next_ == Phase::killed; }

  Count epoch() const { return epoch_; }
  Count step() const { return step_; }

  /// Batches of this epoch's pass, skipped ones included.
  Count taken() const { return taken_; }

  Span span(Activity activity) const {
    return {activity, id_, -1, epoch_ + 1, batches_before_ + taken_};
  }

 private:
  enum class Phase : std::uint8_t {
    start,
    fetch_alone,
    share_ids,
    fetch,
    begin_epoch,
    take_batch,
    rebuild,
    sync_buffers,
    compute,
    sync,
    finish_batch,
    join,
    end_epoch,
    leave_epoch,
    exited,
    killed,
  };

  // Each does one phase and sets the next. It returns false if the rank must wait first.
  bool run_phase(Stage& stage);
  bool begin_epoch(Stage& stage);
  bool take_batch(Stage& stage);
  bool compute(Stage& stage);
  bool sync(Stage& stage);
  bool finish_batch(Stage& stage);
  bool end_epoch(Stage& stage);
  bool leave_epoch(Stage& stage);

  bool go(Phase next) {
    next_ = next;
    return true;
  }
  bool wait_in(Stage& stage, Activity activity);
  bool meet(Stage& stage, Activity collective, Phase next);
  bool halt(Stage& stage, Phase last);
  void start_workers(Stage& stage, Count skipped);

  ActorId id_;
  Phase next_ = Phase::start;
  bool shared_stream_ = false;
  bool updates_now_ = false;
  bool has_synced_ = false;
  bool has_rebuilt_ = false;
  bool buffers_due_ = true;
  bool stopping_ = false;
  std::uint16_t turn_ = 0;
  std::uint16_t turn_before_ = 0;
  std::uint16_t workers_fetching_ = 0;
  std::optional<Activity> waits_in_;
  Tick since_ = 0;

  Count epoch_;
  Count step_;     // Optimizer steps of the job, for checkpoints.
  Count updates_;  // Its own, for max_steps.
  Count steps_ = 0;
  Count taken_ = 0;
  Count batches_before_ = 0;
  Count accumulated_ = 0;
  Count batch_rows_ = 0;
};

}  // namespace lockstep

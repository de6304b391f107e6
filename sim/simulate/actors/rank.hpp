// One process of the job: its training loop, which makes the calls of its Trace one at a time.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/model/loops/loop.hpp"
#include "sim/model/loops/trace.hpp"
#include "sim/simulate/engine/event_queue.hpp"
#include "sim/simulate/engine/tracer.hpp"

namespace lockstep::simulate {

struct Attempt;

class Rank {
 public:
  Rank(ActorId id, Count epoch, Count step)
      : id_(id), epoch_(epoch), optimizer_step_(step), updates_(step) {}

  /// Runs the rank's loop until it must wait.
  void advance(Attempt& attempt);

  /// Continues the rank after its wait for a collective or a batch.
  void resume(Attempt& attempt);

  void worker_has_counts(Attempt& attempt);

  /// After Join, a rank's checkpoints also count the optimizer steps that it shadowed.
  void catch_up(Count step) { optimizer_step_ = step; }

  /// The collective or batch that the rank is waiting for, if any.
  std::optional<Activity> waits_in() const { return waits_in_; }
  /// The same, with its place in the loop. The rank must be waiting.
  Call call() const {
    return {*waits_in_, waits_in_ == Activity::gather ? batch_rows_ : 0, epoch_ + 1,
            batches_before_ + taken_};
  }
  Tick waits_since() const { return since_; }
  bool has_exited() const { return next_ == Phase::exited; }
  bool is_killed() const { return next_ == Phase::killed; }

  Count epoch() const { return epoch_; }
  Count step() const { return optimizer_step_; }

  /// The batches taken from this epoch's pass, including those skipped on resume.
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
    forward,
    backward,
    join,
    end_epoch,
    leave_epoch,
    end_job,
    exited,
    killed,
  };

  // Each of these runs one phase and sets the next, and returns false if the rank must wait.
  bool run_phase(Attempt& attempt);
  bool begin_epoch(Attempt& attempt);
  bool take_batch(Attempt& attempt);
  bool forward(Attempt& attempt);
  bool finish_batch(Attempt& attempt);
  bool leave_epoch(Attempt& attempt);

  bool go(Phase next) {
    next_ = next;
    return true;
  }
  bool wait_in(Attempt& attempt, Activity activity);
  bool meet(Attempt& attempt, Activity collective, Phase next);
  /// Enters the first of `calls_`, and comes back to `phase` after it.
  bool call_next(Attempt& attempt, Phase phase);
  bool end_job(const Attempt& attempt);
  bool halt(Attempt& attempt, Phase last);
  void start_workers(Attempt& attempt, Count skipped);

  ActorId id_;
  Phase next_ = Phase::start;
  bool shared_stream_ = false;
  bool updates_now_ = false;
  bool spins_ = false;
  WrapperState wrapper_;
  bool stopping_ = false;
  std::uint16_t turn_ = 0;
  std::uint16_t turn_before_ = 0;
  std::uint16_t workers_fetching_ = 0;
  std::optional<Activity> waits_in_;
  Calls calls_;  // Those that are still to come in this phase.
  EpochEnding ending_;
  Tick since_ = 0;
  std::optional<Count> epochs_;  // The epochs that the rank runs, once it knows its length.

  Count epoch_;
  Count optimizer_step_;  // The job's optimizer steps, for checkpoints.
  Count updates_;         // This rank's own optimizer steps, for max_steps.
  Count batches_ = 0;
  Count taken_ = 0;
  Count batches_before_ = 0;
  Count accumulated_ = 0;
  Count batch_rows_ = 0;
};

}  // namespace lockstep::simulate

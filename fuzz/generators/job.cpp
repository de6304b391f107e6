// Each optional group of keys is often left out entirely, so that no feature hides another.
#include <fmt/core.h>

#include <algorithm>

#include "fuzz/generators/draft.hpp"
#include "sim/model/loaders/strategy.hpp"

namespace lockstep::fuzz {
namespace {

class JobDrawer {
 public:
  explicit JobDrawer(Draft& draft) : draft_(draft), draw_(draft.draw), job_(draft.scenario) {}

  void draw() {
    loader();
    shape();
    if (draft_.space.always_loops || draw_.one_in(2)) loop();
    data();
    if (draw_.one_in(4)) limits();
    if (draw_.one_in(3) || job_.endless) epochs();
    if (draft_.space.always_restarts || draw_.one_in(3)) restarts();
    if (draft_.space.always_sessions || draw_.one_in(6)) sessions();
    if (draw_.one_in(4)) chance();
  }

 private:
  bool sets(Key key, Count odds = 1) { return draft_.sets(key, odds); }
  bool takes(Key key) const { return (strategy_->keys | variant_.keys).contains(key); }

  void loader() {
    if (sets(Key::strategy))
      job_.strategy = all_strategies()[draw_.up_to(std::ssize(all_strategies()) - 1)]->name;
    strategy_ = job_.strategy.empty() ? &strategies::kReference : &strategy_named(job_.strategy);
    const auto& variants = strategy_->variants;
    if (variants.size() > 1 && sets(Key::variant))
      job_.variant = variants[draw_.up_to(std::ssize(variants) - 1)].name;
    const auto named = std::ranges::find(variants, job_.variant, &Variant::name);
    if (!variants.empty()) variant_ = named != variants.end() ? *named : variants[0];
  }

  Count batch_size() { return variant_.largest_batch == 1 ? 1 : draft_.size(6, 4096); }

  void shape() {
    if (sets(Key::num_workers)) job_.num_workers = draft_.size(4, 64);
    if (sets(Key::world_size)) {
      job_.world_size = draft_.size(5, job_.num_workers > 8 ? 9 : 64);
      if (takes(Key::num_nodes) && sets(Key::num_nodes, 2)) job_.num_nodes = draw_.between(1, 4);
      job_.world_size *= takes(Key::num_nodes) ? job_.num_nodes : 1;
    }
    if (sets(Key::batch_size)) job_.batch_size = batch_size();
    if (sets(Key::mode, 2))
      job_.mode =
          draft_.space.predicts ? draft_.any<Mode>() : draft_.one_of({Mode::train, Mode::eval});
    if (sets(Key::drop_last, 3)) job_.drop_last = !draw_.one_in(4);
    if (sets(Key::min_batch_size, takes(Key::min_batch_size) ? 2 : 30)) {
      job_.min_batch_size = std::min(
          job_.batch_size, draft_.one_of<Count>({1, 2, job_.batch_size, job_.batch_size - 1,
                                                 draw_.up_to(job_.batch_size)}));
    }
    if (takes(Key::epoch_rows) && sets(Key::epoch_rows)) job_.epoch_rows = draft_.size(12, 1000);
    if (takes(Key::epoch_batches) && sets(Key::epoch_batches))
      job_.epoch_batches = draft_.size(8, 200);
    if (takes(Key::part_rows) && sets(Key::part_rows, 2)) job_.part_rows = draft_.size(12, 1000);
    if (takes(Key::num_canonical_nodes) && sets(Key::num_canonical_nodes, 2)) {
      job_.num_canonical_nodes = draft_.size(4, 32) * (draw_.one_in(3) ? 1 : job_.num_nodes);
    }
  }

  void loop() {
    if (sets(Key::batch_norm, 2)) job_.batch_norm = true;
    if (sets(Key::grad_accum, 2)) job_.grad_accum = 1 + draft_.size(3, 16);
    if (sets(Key::sync, 2)) job_.sync = draft_.any<Sync>();
    if (sets(Key::flush_accum, 4)) job_.flush_accum = true;
    if (sets(Key::join, 4)) job_.join = true;
    if (sets(Key::has_buffers, 4)) job_.has_buffers = draw_.one_in(2);
    if (sets(Key::broadcast_buffers, 8)) job_.broadcast_buffers = false;
    if (sets(Key::needs_rows, 8)) job_.needs_rows = draft_.size(3, 8);
    if (sets(Key::pipeline, 8)) job_.pipeline = !draw_.one_in(3);
    if (sets(Key::coverage, 6)) job_.coverage = draft_.any<RowUse>();
    if (sets(Key::trainer, 2)) job_.trainer = draft_.any<TrainerId>();
    if (sets(Key::wrapper, 2)) job_.wrapper = draft_.any<WrapperId>();
    if (sets(Key::reshard_after_forward, job_.wrapper == WrapperId::ddp ? 30 : 2))
      job_.reshard_after_forward = false;
    if (sets(Key::find_unused_parameters, 6)) job_.find_unused_parameters = draw_.one_in(2);
    if (sets(Key::sync_batch_norm, 8)) job_.sync_batch_norm = true;
    if (sets(Key::eval_collective, job_.mode == Mode::train ? 30 : 2))
      job_.eval_collective = draft_.any<EvalCollective>();
  }

  JobBatches listed_batches() {
    JobBatches ranks(job_.world_size);
    const Count count = draw_.up_to(8);
    for (BatchSizes& batches : ranks) {
      batches.push_back({job_.batch_size, count + (draw_.one_in(4) ? 1 : 0)});
      if (draw_.one_in(4)) batches.push_back({draw_.up_to(job_.batch_size), 1});
    }
    return ranks;
  }

  void data() {
    if (takes(Key::batches)) {
      if (job_.batches_by_epoch.empty() && job_.batches.empty() && sets(Key::batches_by_epoch, 3)) {
        job_.batches_by_epoch = {listed_batches(), listed_batches(), listed_batches()};
      }
      if (job_.batches_by_epoch.empty() && sets(Key::batches)) job_.batches = listed_batches();
      return;
    }
    if (sets(Key::rows))
      draw_rows(draft_, strategy_->shuffle_bounds != nullptr || variant_.shuffle_bounds != nullptr);
    if (takes(Key::mix_weights)) mix();
    if (job_.rows.size() > 1 && job_.files.empty() && sets(Key::sources, 6)) {
      for (std::size_t source = 0; source < job_.rows.size(); ++source)
        job_.sources.emplace_back(1, static_cast<char>('a' + draw_.up_to(2)));
    }
    if (job_.sources.empty() && takes(Key::checkpoint) && sets(Key::checkpoint, 10)) checkpoint();
    if (job_.rows.size() <= 6 && sets(Key::shuffle_shards, 30)) job_.shuffle_shards = true;
  }

  void mix() {
    std::vector<double>& weights = job_.mix_weights;
    if (!weights.empty() && draft_.space.is_free(Key::rows)) {
      job_.rows.resize(weights.size());
      for (Count& rows : job_.rows) rows = std::max<Count>(rows, 1);
    }
    const bool must_mix = draft_.space.always_mixes || job_.mix_rows;
    const auto filled = std::ranges::find_if(job_.rows, [](Count rows) { return rows > 0; });
    if (filled != job_.rows.end() && job_.files.empty() &&
        sets(Key::mix_weights, must_mix ? 1 : 3)) {
      for (const Count rows : job_.rows)
        weights.push_back(rows == 0 ? 0 : draft_.one_of({1.0, 2.0, 0.7, 0.1, 0.0, 1e-3, 1e9}));
      if (std::ranges::max(weights) == 0) weights[filled - job_.rows.begin()] = 1;
    }
    if (!weights.empty() && sets(Key::mix_rows, 2))
      job_.mix_rows = draft_.size(100, Count{1} << 62);
  }

  void checkpoint() {
    for (Count source = 0; source < std::ssize(job_.rows); ++source) {
      const Count rows = job_.rows[source];
      for (Count start = draw_.up_to(rows / 2); start < rows && draw_.one_in(2);) {
        const Count last = draw_.between(start, rows - 1);
        job_.checkpoint.emplace_back(fmt::format("s{}:{}", source, start), last);
        start = draw_.between(last + 1, rows);
      }
    }
  }

  void limits() {
    if (sets(Key::declared_steps, 3)) {
      job_.declared_steps = PerRank{{draw_.up_to(12)}};
      if (job_.world_size == 2 && draw_.one_in(3))
        job_.declared_steps->values.push_back(draw_.up_to(12));
    }
    if (sets(Key::limit_batches, 2))
      job_.limit_batches =
          job_.declared_steps && draw_.one_in(2) ? BatchLimit{0, 0.5} : BatchLimit{draw_.up_to(12)};
    if (sets(Key::stop_together, 6)) job_.stop_together = true;
    if (sets(Key::max_unread, 3)) job_.max_unread = draw_.up_to(4);
    if (sets(Key::max_repeated, 3)) job_.max_repeated = draw_.up_to(4);
  }

  void epochs() {
    if (sets(Key::epochs, 2)) job_.epochs = draw_.between(2, 3);
    if (sets(Key::epoch_end, 2)) job_.epoch_end = draft_.any<EpochEnd>();
    if (sets(Key::max_steps, job_.endless ? 1 : 3)) job_.max_steps = draw_.between(1, 12);
    if (job_.max_steps && sets(Key::endless, 4)) job_.endless = true;
  }

  void restarts() {
    if (sets(Key::checkpoint_every, 3)) job_.checkpoint_every = draw_.between(2, 3);
    if (sets(Key::checkpoint_rule, 3)) {
      job_.checkpoint_rule =
          strategy_->resumes == Resumes::by_keys
              ? draft_.any<CheckpointRule>()
              : draft_.one_of({CheckpointRule::step_count, CheckpointRule::fetched});
    }
    if (!sets(Key::restarts)) return;
    do {
      Restart& restart =
          job_.restarts.emplace_back(Restart{draft_.size(4, 16) - (draw_.one_in(10) ? 1 : 0)});
      if (!takes(Key::batches) && draw_.one_in(2))
        restart.world_size = job_.num_nodes * draw_.between(1, 4);
      if (draw_.one_in(3)) restart.num_workers = draw_.up_to(4);
      if (draw_.one_in(3)) restart.batch_size = std::max(batch_size(), job_.min_batch_size);
      if (draw_.one_in(6)) restart.grad_accum = draw_.between(1, 3);
    } while (job_.restarts.size() < 5 && draw_.one_in(2));
  }

  void sessions() {
    if (sets(Key::session_counts))
      job_.session_counts =
          draft_.one_of({SessionCounts::per_rank, SessionCounts::per_worker, SessionCounts::rank0});
    if (sets(Key::session_ready_s, 3)) job_.session_ready_s = draft_.one_of({1, 900});
    if (sets(Key::session_rate, 3)) job_.session_rate = draft_.one_of({1, 5, 100});
    if (sets(Key::session_retries, 2)) job_.session_retries = draft_.one_of({1, 3, 20});
    if (sets(Key::session_fails, 10)) job_.session_fails = 0;
  }

  void chance() {
    if (sets(Key::seed)) job_.seed = draw_.up_to(999);
    if (sets(Key::faults, 2)) job_.faults = true;
    if (job_.faults && sets(Key::fault_kinds, 3)) job_.fault_kinds.assign(1, draft_.any<Fault>());
    if (sets(Key::prefetch, 3)) job_.prefetch = draw_.up_to(4);
    if (sets(Key::read_ms, 6)) job_.read_ms = draft_.one_of({0, 500});
    if (sets(Key::compute_ms, 6)) job_.compute_ms = draft_.one_of({0, 1, 900});
    if (sets(Key::timeout_s, 10)) job_.timeout_s = draft_.one_of({1.0, 0.05});
    if (sets(Key::shuffle_buffer, 5)) job_.shuffle_buffer = draw_.between(2, 4);
    if (sets(Key::keep_rate, 8)) job_.keep_rate = draft_.one_of({0.5, 0.9, 0.0});
    if (sets(Key::batch_cost_size, 8)) job_.batch_cost_size = draw_.between(1, 20);
    if (job_.batch_cost_size > 0 && sets(Key::row_cost)) job_.row_cost = {1, draw_.between(1, 10)};
  }

  Draft& draft_;
  Choices& draw_;
  Scenario& job_;
  const Strategy* strategy_ = nullptr;
  Variant variant_;
};

}  // namespace

void draw_job(Draft& draft) { JobDrawer(draft).draw(); }

}  // namespace lockstep::fuzz

#include "fuzz/oracles/row_model.hpp"

#include <cmath>
#include <deque>
#include <iterator>
#include <set>

#include "fuzz/oracles/row_model_loop.hpp"

namespace lockstep::fuzz {
namespace {

using Batch = RowModel::Batch;

std::vector<Count> one_lap(const Stream& stream, Budget& budget) {
  std::vector<std::deque<Count>> lists;
  for (const Run& run : stream.runs) {
    budget.spend(run.count);
    auto& list = lists.emplace_back();
    for (Count block_start = run.first, taken = 0; std::ssize(list) < run.count; ++taken) {
      if (run.stride != 0 && taken == run.block) {
        block_start += run.stride;
        taken = 0;
      }
      list.push_back(block_start + taken);
    }
  }
  std::vector<Count> rows;
  while (stream.lanes > 0 && !lists[0].empty()) {
    for (std::size_t lane = 0; lane < stream.lanes && !lists[lane].empty(); ++lane) {
      rows.push_back(lists[lane].front());
      lists[lane].pop_front();
    }
  }
  for (const auto& list : lists) rows.insert(rows.end(), list.begin(), list.end());
  return rows;
}

struct Epoch {
  std::vector<RowModel::Rank> ranks;
  std::vector<Count> reads;  // reads[row] is how often the row was read.
  Count full_batch = 0;
  bool raises = false;
  bool stalls = false;
  bool has_lanes = false;
  bool skewed = false;
  bool workers_drop = false;
  bool some_cut = false;
  bool all_reach_limit = true;
};

class Reader final : public LayoutSink {
 public:
  Reader(const Job& job, Count limit, Budget& rows)
      : job_(job), scenario_(job.scenario()), limit_(limit), rows_(rows) {}

  Epoch read(Count epoch) {
    rows_.spend(job_.rows_in(epoch));
    epoch_.reads.assign(job_.rows_in(epoch), 0);
    job_.lay_out(job_.start_of(epoch), *this, rows_);
    epoch_.raises = !facts.error.empty();
    return std::move(epoch_);
  }

 private:
  std::deque<Batch> batches_of(const RankLayout& layout, const Stream& stream,
                               const std::vector<Count>& lap, Count limit) {
    std::vector<Count> sizes;
    if (scenario_.endless) {
      rows_.spend(limit);
      sizes.assign(lap.empty() ? 0 : limit, layout.batch_size);
    } else if (!layout.sizes.empty()) {
      for (const BatchRun& run : layout.sizes) {
        rows_.spend(run.count);
        sizes.insert(sizes.end(), run.count, run.size);
      }
    } else {
      rows_.expect(stream.length);
      for (Count left = stream.length; left > 0; left -= layout.batch_size)
        sizes.push_back(std::min(left, layout.batch_size));
    }
    std::deque<Batch> batches;
    std::size_t position = 0;
    for (const Count size : sizes) {
      rows_.spend(size);
      Batch& batch = batches.emplace_back();
      while (std::ssize(batch.rows) < size) batch.rows.push_back(lap.at(position++ % lap.size()));
    }
    return batches;
  }

  void take(Count rank, RankLayout& layout) override {
    RowModel::Rank& seen = epoch_.ranks.emplace_back();
    if (!scenario_.endless) seen.declared_steps = layout.declared_steps;
    if (scenario_.declared_steps) seen.declared_steps = scenario_.declared_steps->of(rank);
    Count limit = scenario_.endless
                      ? std::min(limit_, saturating_mul(*scenario_.max_steps, scenario_.grad_accum))
                      : limit_;
    if (const auto& given = scenario_.limit_batches) {
      const auto declared = static_cast<double>(seen.declared_steps.value_or(0));
      limit =
          std::min(limit, given->share ? static_cast<Count>(std::floor(*given->share * declared))
                                       : given->batches);
    }
    if (seen.declared_steps > limit) seen.declared_steps = limit;

    std::vector<std::deque<Batch>> queues;
    std::vector<std::size_t> lap_rows;
    for (const Stream& stream : layout.streams) {
      const std::vector<Count> lap = one_lap(stream, rows_);
      queues.push_back(batches_of(layout, stream, lap, limit));
      lap_rows.push_back(lap.size());
      epoch_.has_lanes |= stream.lanes > 1;
    }
    const auto any_left = [&] {
      return std::ranges::any_of(queues, [](const auto& queue) { return !queue.empty(); });
    };
    std::vector<std::size_t> delivered(queues.size());
    for (std::size_t turn = 0; std::ssize(seen.batches) < limit && any_left();
         turn = (turn + 1) % queues.size()) {
      if (queues[turn].empty()) continue;
      Batch batch = std::move(queues[turn].front());
      queues[turn].pop_front();
      batch.worker = layout.shared ? std::ssize(seen.batches) % job_.shape().num_workers
                                   : static_cast<Count>(turn);
      for (const Count row : batch.rows) {
        if (++delivered[turn] <= lap_rows[turn] || !scenario_.endless) ++epoch_.reads.at(row);
      }
      seen.batches.push_back(std::move(batch));
    }

    const auto [least, most] = std::ranges::minmax(delivered);
    epoch_.skewed |= static_cast<Count>(most - least) > layout.batch_size;
    epoch_.some_cut |= any_left() || scenario_.endless;
    epoch_.all_reach_limit &= std::ssize(seen.batches) == limit;
    epoch_.stalls |= layout.stalls;
    epoch_.workers_drop |= layout.workers_drop_last;
    epoch_.full_batch = layout.batch_size;
  }

  const Job& job_;
  const Scenario& scenario_;
  Count limit_;
  Budget& rows_;
  Epoch epoch_;
};

class ModelJudge {
 public:
  ModelJudge(const Job& job, RowModel& model)
      : job_(job), scenario_(job.scenario()), model_(model) {}

  void note(FindingId id, bool found, bool is_error) {
    if (!found) return;
    Severity& severity = model_.findings[id];
    severity = std::max(severity, is_error ? Severity::error : Severity::warning);
  }

  void judge_batches(const Epoch& epoch, bool resumed) {
    const bool trains = scenario_.mode == Mode::train;
    const Count accumulation = scenario_.grad_accum;
    bool any_work = false;
    for (const RowModel::Rank& rank : epoch.ranks) {
      const Count batches = std::ssize(rank.batches);
      for (Count index = 0; index < batches; ++index) {
        const Count size = std::ssize(rank.batches[index].rows);
        const bool breaks_model = size < scenario_.needs_rows || (scenario_.batch_norm && size < 2);
        note(FindingId::small_batch,
             trains && (breaks_model || (size == 1 && epoch.full_batch > 1)), breaks_model);
        const Count leader = std::ssize(rank.batches[index - index % accumulation].rows);
        note(FindingId::ragged_microbatches,
             job_.pipeline() && (size != leader || batches % accumulation != 0), true);
        any_work |= !trains || scenario_.flush_accum || index + 1 == accumulation;
      }
      note(FindingId::accum_leftover,
           trains && !scenario_.flush_accum && batches % accumulation != 0, false);
      note(FindingId::wrong_length, rank.declared_steps.value_or(batches) != batches,
           scenario_.declared_steps || job_.strategy().length_excuse.empty());
    }
    note(FindingId::empty_pass, !any_work, !resumed);
    note(FindingId::loader_error, epoch.stalls, true);
    note(FindingId::worker_skew, epoch.skewed, false);
  }

  void judge_rows(const Epoch& epoch, bool first) {
    Count reads = 0;
    for (const Count times : epoch.reads) reads += times;
    std::vector<Count> times_read = epoch.reads;
    if (first && job_.checkpoint() != nullptr) {
      std::set<Count> consumed;
      for (const CheckpointKey& key : job_.checkpoint()->keys) {
        for (Count row = key.start; row <= key.last; ++row)
          consumed.insert(job_.starts()[key.source] + row);
      }
      for (const Count row : consumed) ++times_read[row];
    }
    Count unread = 0;
    Count repeated = 0;
    for (const Count times : times_read) {
      unread += times == 0 ? 1 : 0;
      repeated += times > 1 ? times - 1 : 0;
      if (first) model_.max_reads = std::max(model_.max_reads, times);
    }
    if (first) {
      model_.unread = unread;
      model_.repeated = repeated;
    }
    if (job_.draws_at_random()) return judge_worst_draw(unread, repeated, reads);
    const bool limited = scenario_.mode != Mode::predict && epoch.some_cut && epoch.all_reach_limit;
    note(FindingId::unread_rows, unread > 0, !may_lose(unread, limited, epoch.workers_drop));
    note(FindingId::repeated_rows, repeated > 0,
         !may_repeat(repeated, limited ? reads : job_.total_rows()));
  }

 private:
  /// With random draws, a stated row budget is broken only if even the best draw exceeds it.
  void judge_worst_draw(Count unread, Count repeated, Count reads) {
    const auto breaks = [&](Count certain, std::optional<Count> budget) {
      return budget ? !scenario_.endless && certain > *budget : scenario_.mode == Mode::predict;
    };
    note(FindingId::unread_rows, unread > 0,
         breaks(job_.total_rows() - reads, scenario_.max_unread));
    note(FindingId::repeated_rows, repeated > 0 || scenario_.endless,
         breaks(reads - job_.total_rows(), scenario_.max_repeated));
  }

  Count global_batch() const { return scenario_.world_size * scenario_.batch_size; }

  bool is_ordinary(Count rows, Count of) const {
    if (scenario_.mode == Mode::predict) return false;
    if (scenario_.coverage == RowUse::sample) return true;
    if (scenario_.mode == Mode::eval) return rows * 1000 <= of;
    const bool one_step = rows <= saturating_mul(global_batch(), scenario_.grad_accum);
    return (one_step && rows * 4 <= of) || rows * 100 <= of;
  }

  bool may_lose(Count rows, bool limited, bool workers_drop) const {
    if (scenario_.max_unread) return rows <= *scenario_.max_unread;
    const bool last_batches = scenario_.mode == Mode::train && workers_drop &&
                              rows <= global_batch() * job_.shape().num_workers &&
                              rows * 20 <= job_.total_rows();
    const bool too_few_to_start = scenario_.mode == Mode::train && rows == job_.total_rows() &&
                                  rows <= saturating_mul(global_batch(), scenario_.grad_accum);
    return limited || last_batches || too_few_to_start || is_ordinary(rows, job_.total_rows());
  }

  bool may_repeat(Count rows, Count of) const {
    if (scenario_.max_repeated) return rows <= *scenario_.max_repeated;
    const bool sampler_padding =
        scenario_.mode == Mode::eval && rows < scenario_.world_size && rows * 50 <= of;
    const bool trimmed = scenario_.coverage == RowUse::trim && scenario_.mode != Mode::train &&
                         rows < global_batch();
    return sampler_padding || trimmed || is_ordinary(rows, of);
  }

  const Job& job_;
  const Scenario& scenario_;
  RowModel& model_;
};

}  // namespace

RowModel model_rows(const Job& job, Count max_rows) {
  const Scenario& scenario = job.scenario();
  Budget budget(saturating_mul(max_rows, 3));  // Each row is listed, batched and counted.
  RowModel model;
  ModelJudge judge(job, model);
  LoopModel loop(scenario);
  Count updates_left = scenario.max_steps.value_or(kMaxCount);
  for (Count number = 0; number < scenario.epochs && !loop.all_stopped(); ++number) {
    budget.spend(1);
    Epoch epoch = Reader(job, kMaxCount, budget).read(number);
    if (epoch.raises) {
      model.raises = number == 0;
      model.findings[FindingId::loader_error] = Severity::error;
      model.outcome = Outcome::crashed;
      return model;
    }
    model.has_lanes |= epoch.has_lanes;
    loop.add_epoch(epoch.ranks, epoch.stalls);
    if (updates_left == 0) continue;

    Count updates = kMaxCount;
    for (const RowModel::Rank& rank : epoch.ranks)
      updates = std::min(updates, scenario.optimizer_steps_in(std::ssize(rank.batches)));
    if (scenario.max_steps && (updates >= updates_left || number + 1 == scenario.epochs)) {
      epoch = Reader(job, saturating_mul(updates_left, scenario.grad_accum), budget).read(number);
    }
    updates_left -= std::min(updates, updates_left);

    // Later epochs are skipped: they repeat an earlier one, except for where max_steps cuts them.
    const bool resumes = job.checkpoint() != nullptr;
    if (number > (resumes ? 1 : 0) && scenario.batches_by_epoch.empty()) continue;
    judge.judge_batches(epoch, number == 0 && resumes && job.checkpoint()->consumed_rows > 0);
    judge.judge_rows(epoch, number == 0);
    const auto differ = [](const auto& a, const auto& b) {
      return a.batches.size() != b.batches.size();
    };
    judge.note(FindingId::unequal_steps,
               scenario.mode != Mode::predict &&
                   std::ranges::adjacent_find(epoch.ranks, differ) != epoch.ranks.end(),
               false);
    if (number == 0) model.ranks = std::move(epoch.ranks);
  }
  model.outcome = loop.outcome();
  judge.note(FindingId::unequal_steps, model.findings.contains(FindingId::unequal_steps),
             !scenario.joins() && loop.collectives_differ());
  return model;
}

}  // namespace lockstep::fuzz

// FlawedPlanner is a simpler version of the reference planner, with a switch for each flaw.
#include "fuzz/mutants/mutant.hpp"

namespace lockstep::fuzz {
namespace {

enum class Flaw {
  none,
  sources_alone,
  resonant_cursor,
  two_intervals,
  world_from_environment,
  keyed_by_path,
  shares_start_over,
  no_trim,
  trim_by_own_total,
  trim_in_predict,
  trim_last_source_only,
  threshold_in_eval,
  threshold_too_low,
  threshold_too_high,
  workers_split_evenly,
  shares_overlap,
  stops_at_empty,
  offsets_of_32_bits,
  offsets_as_doubles,
  only_32_workers,
};

class FlawedPlanner {
 public:
  FlawedPlanner(const Pass& pass, Flaw flaw)
      : pass_(pass),
        flaw_(flaw),
        ranks_(is(Flaw::world_from_environment) && pass.ranks == 1 ? 2 : pass.ranks),
        next_row_(pass.sources) {}

  void plan(Count rank, RankLayout& layout) {
    const Count quota = quota_of(rank);
    Count taken = 0;
    cursor_ = 0;
    for (Count source = 0; source < pass_.sources; ++source) {
      if (is(Flaw::stops_at_empty) && pass_.scenario.rows[source] == 0) break;
      const Count share = share_of(rank, source);
      const bool may_trim = !is(Flaw::trim_last_source_only) || source + 1 == pass_.sources;
      const Count kept = may_trim ? std::clamp<Count>(quota - taken, 0, share) : share;
      split(layout, source, taken, kept);
      taken += kept;
      next_row_[source] += is(Flaw::shares_overlap) && share > 1 ? share - 1 : share;
    }
    layout.cut(pass_.batch, 0);
  }

 private:
  bool is(Flaw flaw) const { return flaw_ == flaw; }

  Count share_of(Count rank, Count source) const {
    const Count rows = pass_.scenario.rows[source];
    if (is(Flaw::sources_alone)) return rows / ranks_;
    if (is(Flaw::shares_start_over)) return round_robin_share(rows, rank, ranks_);
    return round_robin_share(pass_.starts[source + 1], rank, ranks_) -
           round_robin_share(pass_.starts[source], rank, ranks_);
  }

  Count quota_of(Count rank) const {
    JobShape shape = pass_.shape;
    if (is(Flaw::no_trim) || (shape.mode == Mode::predict && !is(Flaw::trim_in_predict)))
      return kMaxCount;
    if (is(Flaw::threshold_in_eval)) {
      shape.mode = Mode::train;
      shape.min_batch_size = pass_.scenario.min_batch_size;
    }
    const Count threshold = drop_threshold(shape) + (is(Flaw::threshold_too_high) ? 1 : 0) -
                            (is(Flaw::threshold_too_low) ? 1 : 0);
    const Count rows = is(Flaw::trim_by_own_total) ? round_robin_share(pass_.total, rank, ranks_)
                                                   : pass_.total / ranks_;
    const Count rest = rows % pass_.batch;
    return rest == 0 || rest < threshold ? rows - rest : kMaxCount;
  }

  /// The result is a worker's part of `kept` rows, when its rank already has `taken` rows.
  Count rows_for(Count worker, Count workers, Count taken, Count kept) const {
    if (is(Flaw::workers_split_evenly)) return round_robin_share(kept, worker, workers);
    const Count batch = pass_.batch;
    const auto held = [&](Count turn, Count rows) {
      return rows / (batch * workers) * batch +
             std::clamp<Count>(rows % (batch * workers) - turn * batch, 0, batch);
    };
    if (is(Flaw::resonant_cursor)) return held((worker + workers - cursor_) % workers, kept);
    if (is(Flaw::sources_alone)) return held(worker, kept);
    return held(worker, taken + kept) - held(worker, taken);
  }

  Count first_row(Count source) const {
    const std::vector<std::string>& paths = pass_.scenario.sources;
    if (!is(Flaw::keyed_by_path) || paths.empty()) return pass_.starts[source];
    return pass_.starts[std::ranges::find(paths, paths[source]) - paths.begin()];
  }

  void split(RankLayout& layout, Count source, Count taken, Count kept) {
    const Count workers =
        is(Flaw::only_32_workers) ? std::min<Count>(pass_.workers, 32) : pass_.workers;
    Count row = next_row_[source];
    std::vector<Count> sizes(workers);
    for (Count worker = 0; worker < workers; ++worker)
      sizes[worker] = rows_for(worker, workers, taken, kept);
    const auto give = [&](Count worker, Count rows) {
      Count start = row;
      if (is(Flaw::offsets_of_32_bits)) start = static_cast<std::int32_t>(row);
      if (is(Flaw::offsets_as_doubles) && row < Count{1} << 62)
        start = static_cast<Count>(static_cast<double>(row));
      layout.streams[worker].add(Run::range(saturating_add(start, first_row(source)), rows));
      sizes[worker] -= rows;
      row += rows;
    };
    // This flaw first fills the batch that the last source left open, as a separate interval.
    if (const Count open = taken / pass_.batch % workers;
        is(Flaw::two_intervals) && taken % pass_.batch != 0) {
      give(open, std::min(sizes[open], pass_.batch - taken % pass_.batch));
    }
    for (Count worker = 0; worker < workers; ++worker) give(worker, sizes[worker]);
    cursor_ = (cursor_ + ceil_div(kept, pass_.batch) % workers) % workers;
  }

  const Pass& pass_;
  Flaw flaw_;
  Count ranks_;
  std::vector<Count> next_row_;
  Count cursor_ = 0;
};

void lay_out(const Pass& pass, LayoutSink& sink, Flaw flaw) {
  if (drop_threshold(pass.shape) > pass.batch)
    return sink.raise("min_batch_size exceeds batch_size");
  sink.budget().spend(saturating_mul(pass.ranks * pass.workers, pass.sources));
  FlawedPlanner planner(pass, flaw);
  for (Count rank = 0; rank < pass.ranks; ++rank) {
    planner.plan(rank, sink.begin_rank(pass.workers));
    sink.end_rank();
  }
}

template <Flaw Planted>
const Strategy& planner() {
  static const Strategy strategy{
      .name = "reference",
      .keys = {Key::num_workers, Key::drop_last, Key::min_batch_size},
      .promises = strategies::kReference.promises,
      .lay_out = [](const Pass& pass, LayoutSink& sink) { lay_out(pass, sink, Planted); },
      .resumes = Resumes::by_keys};
  return strategy;
}

template <Flaw Planted>
Mutant mutant(std::string_view name, std::string_view about) {
  return {name, Part::planner, about, &planner<Planted>()};
}

}  // namespace

const Strategy& unmutated_planner() { return planner<Flaw::none>(); }

std::vector<Mutant> planner_mutants() {
  using enum Flaw;
  return {
      mutant<sources_alone>("sources-alone", "splits and batches each source on its own"),
      mutant<resonant_cursor>("resonant-cursor",
                              "a cursor over the workers stands still on equal sources"),
      mutant<two_intervals>("two-intervals", "a worker reads two intervals of one source"),
      mutant<world_from_environment>("world-from-environment",
                                     "a lone reader takes the job's world size"),
      mutant<keyed_by_path>("keyed-by-path", "a path given twice shares one plan"),
      mutant<shares_start_over>("deal-starts-over",
                                "each source's spare rows go to the first ranks"),
      mutant<no_trim>("no-trim", "keeps a rank's one extra row"),
      mutant<trim_by_own_total>("trim-by-own-total", "each rank decides its own trim"),
      mutant<trim_in_predict>("trim-in-predict", "drops rows in predict"),
      mutant<trim_last_source_only>("trim-last-source-only",
                                    "trims only what lies in the last source"),
      mutant<threshold_in_eval>("threshold-in-eval", "drops short batches in eval"),
      mutant<threshold_too_low>("threshold-too-low", "keeps a batch one row under the threshold"),
      mutant<threshold_too_high>("threshold-too-high", "drops a batch at the threshold"),
      mutant<workers_split_evenly>("workers-split-evenly",
                                   "workers get equal rows, not whole batches"),
      mutant<shares_overlap>("shares-overlap", "a share begins on the last row of the one before"),
      mutant<stops_at_empty>("stops-at-empty", "takes an empty source for the end"),
      mutant<offsets_of_32_bits>("offsets-of-32-bits", "offsets wrap at 2^31"),
      mutant<offsets_as_doubles>("offsets-as-doubles", "offsets are rounded past 2^53"),
      mutant<only_32_workers>("only-32-workers", "workers past the 32nd get nothing"),
  };
}

}  // namespace lockstep::fuzz

// Layouts in which the rows are first split among the workers, and each worker's part then goes
// round-robin to the ranks. In the numbers of a Renumbering, every stream is then one run.
#pragma once

#include <lockstep/core/reference.hpp>

#include "sim/model/loaders/patterns.hpp"

namespace lockstep::inline model::strategies {

/// The first `workers` parts are read. A stream lacks its last `dropped(rank, worker)` rows, and
/// that number may differ from the rank before only at `changes`.
template <class Dropped>
void lay_out_parts(const Pass& pass, LayoutSink& sink, Count workers, Count drop_under,
                   Dropped dropped, std::initializer_list<Count> changes) {
  const Renumbering& parts = *sink.facts.renumbering;
  for (Count rank = 0; rank < pass.ranks;) {
    RankLayout& layout = sink.begin_rank(pass.workers);
    Count alike = ranks_until(pass, rank, changes);
    for (Count worker = 0; worker < workers; ++worker) {
      const Count rows = parts.ends[worker] - parts.start_of(worker);
      Run run = round_robin_blocks(rows, 1, rank, pass.ranks);
      run.first += parts.start_of(worker);
      run.count -= dropped(rank, worker);
      layout.streams[worker].add(run);
      alike = std::min(alike, ranks_until(pass, rank, {rows % pass.ranks}));
    }
    layout.cut(pass.batch, drop_under);
    rank += sink.end_ranks(alike);
  }
}

inline void lay_out_parts(const Pass& pass, LayoutSink& sink, Count workers, Count drop_under) {
  lay_out_parts(pass, sink, workers, drop_under, [](Count, Count) { return Count{0}; }, {});
}

/// Renumbers the rows of a loader that splits them evenly over all the readers of the job, where
/// worker w of rank r is reader r * K + w. real_row(reader, index) gives the rows of a reader.
template <class RealRow>
void renumber_by_reader(const Pass& pass, LayoutSink& sink, RealRow real_row) {
  const auto [each, extra] = detail::RoundRobin::of(pass.total, pass.ranks * pass.workers);
  Renumbering parts{.width = pass.ranks,
                    .real_row = [real_row, ranks = pass.ranks, workers = pass.workers](
                                    Count worker, Count index) {
                      return real_row(index % ranks * workers + worker, index / ranks);
                    }};
  for (Count worker = 0; worker < pass.workers; ++worker)
    parts.ends.push_back(parts.start_of(worker) + each * pass.ranks +
                         round_robin_share(extra, worker, pass.workers));
  sink.facts.renumbering = std::make_shared<Renumbering>(std::move(parts));
}

/// A reader's share of one source, as detail::for_each_share gives it.
struct Share {
  /// Finds the share that holds the reader's row `index`.
  Share(std::span<const Count> starts, Count reader, Count readers, Count index) {
    const auto end = std::ranges::upper_bound(starts, reader + index * readers);
    const auto before = detail::RoundRobin::of(end[-1], readers);
    const auto after = detail::RoundRobin::of(end[0], readers);
    first_row = end[-1] + (after.held_before(reader) - before.held_before(reader));
    from = before.held_by(reader);
    to = after.held_by(reader);
  }

  Count first_row;
  Count from;  ///< The share holds the reader's rows [from, to).
  Count to;
};

}  // namespace lockstep::inline model::strategies

#include "sim/check/promises/source_spread.hpp"

namespace lockstep::check {

std::optional<SourceSpread::Share> SourceSpread::add_rank(const Job& job, const RankLayout& layout,
                                                          Budget& budget) {
  const std::span<const Count> starts = job.starts();
  budget.spend(job.sources());
  shares_.assign(job.sources(), 0);
  Count last_read = 0;
  std::optional<Count> out_of_order;
  for (const Stream& stream : layout.streams) {
    Count reached = 0;
    stream.for_each_run(0, stream.length, [&](const Run& run, Count times) {
      const Count first = job.source_of(run.first);
      if (first < reached && !out_of_order) out_of_order = first;
      reached = job.source_of(run.row(run.count - 1));
      budget.spend(reached - first);
      for (Count source = first; source <= reached; ++source) {
        shares_[source] +=
            times * (run.rows_below(starts[source + 1]) - run.rows_below(starts[source]));
      }
      last_read = std::max(last_read, reached);
    });
  }
  if (out_of_order) return Share{*out_of_order, shares_[*out_of_order], shares_[*out_of_order]};

  const Count ranks = job.shape().world_size;
  for (Count source = 0; source < job.sources(); ++source) {
    const Count size = starts[source + 1] - starts[source];
    const Count rows = shares_[source];
    const Share share{source, rows, std::clamp(rows, size / ranks, ceil_div(size, ranks))};
    if (rows == share.fair) continue;
    if (rows > share.fair || source < last_read) return share;
    if (shortfall_ == 0) first_short_ = share;
    shortfall_ += share.fair - rows;
  }
  return std::nullopt;
}

}  // namespace lockstep::check

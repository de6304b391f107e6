#include "sim/check/row_map.hpp"

#include <iterator>
#include <new>

#include "sim/model/loaders/limits.hpp"

namespace lockstep::check {
namespace {

constexpr Count kPictureBudget = kDefaultBudget / 5;

RowMap::Bins binned(Coverage& coverage, const std::vector<Count>& edges, Budget& budget) {
  RowMap::Bins bins(edges.size() - 1);
  const std::span<const Band> bands = coverage.bands();
  overlay({&bands, 1}, edges.back(), budget, [&](const Band& cell, const Depths& depths) {
    if (depths[0] == 0) return;
    auto bin = std::ranges::upper_bound(edges, cell.first) - edges.begin() - 1;
    for (Count placed = 0; placed < cell.count; ++bin) {
      budget.spend(1);
      const Count rows = cell.rows_below(edges[bin + 1]) - placed;
      if (rows == 0) continue;
      bins[bin].first = std::min(bins[bin].first, cell.row(placed));
      bins[bin].end = std::max(bins[bin].end, cell.row(placed + rows - 1) + 1);
      bins[bin].read += rows;
      if (depths[0] > 1) bins[bin].repeated += rows;
      placed += rows;
    }
  });
  return bins;
}

class Mapper final : public LayoutSink {
 public:
  Mapper(const Job& job, Count batch_limit, const PlanSelection& selection)
      : job_(job), batch_limit_(batch_limit), selection_(selection) {}

  RowMap map(Budget& budget) {
    all_.reset(job_.starts());
    lane_.reset(job_.starts());
    const Count total = job_.rows_in(0);
    const Count bins = std::min(total, RowMap::kMostBins);
    for (Count bin = 0; bin <= bins; ++bin) map_.edges.push_back(scaled(bin, total, bins));
    if (job_.checkpoint() != nullptr) {
      add_consumed(job_, all_);
      map_.consumed = binned(all_, map_.edges, budget);
    }
    job_.lay_out(job_.start_of(0), *this, budget);
    map_.whole_job = binned(all_, map_.edges, budget);
    return std::move(map_);
  }

 private:
  void take(Count rank, RankLayout& layout) override {
    apply_trainer(job_, rank, batch_limit_, layout);
    for (const Stream& stream : layout.streams)
      all_.add(stream, 0, judged_rows(job_, stream, stream.length));
    if (selection_.rank.value_or(rank) != rank) return;

    const Count streams = std::ssize(layout.streams);
    const Count ranks = selection_.rank ? 1 : job_.shape().world_size;
    if (streams > 1 && (ranks == 1 || ranks * streams <= RowMap::kMostLanes))
      return add_workers(rank, layout);
    for (const Stream& stream : layout.streams) add_to_lane(stream);
    const Count in_lane = selection_.rank ? 0 : rank % ceil_div(ranks, RowMap::kMostLanes);
    if (in_lane + 1 == ceil_div(ranks, RowMap::kMostLanes) || rank + 1 == ranks)
      end_lane({rank - in_lane, in_lane + 1}, std::nullopt);
  }

  void add_workers(Count rank, const RankLayout& layout) {
    const Count begin = selection_.worker.value_or(0);
    const Count end =
        std::min(selection_.worker ? begin + 1 : kMaxCount, std::ssize(layout.streams));
    const Count each = ceil_div(end - begin, RowMap::kMostLanes);
    for (Count first = begin; first < end; first += each) {
      const Count workers = std::min(each, end - first);
      for (const Stream& stream : layout.streams.subspan(first, workers)) add_to_lane(stream);
      end_lane({rank, 1}, RankSet::Range{first, workers});
    }
  }

  void add_to_lane(const Stream& stream) {
    const Count rows = judged_rows(job_, stream, stream.length);
    lane_.add(stream, 0, rows);
    lane_reads_ = saturating_add(lane_reads_, rows);
  }

  void end_lane(RankSet::Range ranks, std::optional<RankSet::Range> workers) {
    map_.lanes.push_back({ranks, workers, lane_reads_, binned(lane_, map_.edges, budget())});
    lane_.reset(job_.starts());
    lane_reads_ = 0;
  }

  const Job& job_;
  Count batch_limit_;
  PlanSelection selection_;
  RowMap map_;
  Coverage all_;
  Coverage lane_;
  Count lane_reads_ = 0;
};

}  // namespace

std::optional<RowMap> map_rows(const Job& job, const CheckResult& checked,
                               const PlanSelection& selection) {
  if (!checked.counted || job.rows_in(0) == 0) return std::nullopt;
  try {
    Budget budget(kPictureBudget);
    return Mapper(job, checked.batch_limit, selection).map(budget);
  } catch (const OverBudget&) {
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
}

}  // namespace lockstep::check

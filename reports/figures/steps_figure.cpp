#include <map>

#include "reports/figures/figures.hpp"
#include "reports/html/lanes.hpp"
#include "reports/html/parts.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

constexpr Count kMostLanes = 12;

struct Kind {
  RankSet ranks;
  const check::RankGroup* group = nullptr;
};

/// In a small job each rank gets a lane. Otherwise equal ranks share one, sorted by batch count.
std::vector<Kind> kinds_of(const check::PassSummary& pass, Count ranks) {
  std::vector<Kind> kinds;
  if (ranks <= kMostLanes) {
    pass.for_each_rank([&](const check::RankGroup& group) {
      const auto rank = static_cast<Count>(kinds.size());
      kinds.emplace_back(Kind{.group = &group}).ranks.add(rank);
    });
    return kinds;
  }
  std::map<std::tuple<Count, std::optional<Count>, std::string>, Kind> alike;
  for (const check::RankGroup& group : pass.groups()) {
    Kind& kind = alike[{group.steps, group.declared_steps, batch_words(pass.batches(group))}];
    kind.ranks.add(group.first, group.ranks);
    kind.group = &group;
  }
  kinds.reserve(alike.size());
  for (auto& [key, kind] : alike) kinds.push_back(std::move(kind));
  return kinds;
}

std::vector<LaneChart::Mark> batch_marks(const Job& job, const check::PassSummary& pass,
                                         const check::RankGroup& group) {
  constexpr std::size_t kMostMarksInLane = 24;
  std::vector<LaneChart::Mark> marks;
  if (group.steps > 0)
    marks.push_back({0, group.steps, Ink::solid, batch_words(pass.batches(group))});
  if (job.scenario().mode != Mode::predict && group.steps < pass.most_batches) {
    marks.push_back(
        {group.steps, pass.most_batches, Ink::hatched,
         counted(pass.most_batches - group.steps, "batch") + " fewer than the busiest"});
  }
  const Count needed = job.scenario().mode == Mode::train ? job.scenario().smallest_batch() : 0;
  Count batch = 0;
  for (const auto& [size, count] : pass.batches(group)) {
    if (size < std::max(pass.batch_size, needed) && marks.size() < kMostMarksInLane) {
      marks.push_back({batch, batch + count, size < needed ? Ink::fault : Ink::dotted,
                       fmt::format("batch {}: {} of {}", number(batch + 1), counted(count, "batch"),
                                   counted(size, "row"))});
    }
    batch += count;
  }
  if (const Count declared = group.declared_steps.value_or(group.steps); declared != group.steps)
    marks.push_back({declared, declared, Ink::rule, "declares " + counted(declared, "batch")});
  return marks;
}

std::string kind_label(const RankSet& ranks) {
  if (ranks.ranges().size() == 1) return rank_words(ranks);
  return fmt::format("rank {} and {} more", ranks.front(), number(ranks.size() - 1));
}

}  // namespace

Markup steps_figure(const Job& job, const check::CheckResult& result) {
  constexpr const char* kTitle = "Batches by rank";
  if (!result.counted) return {};
  const check::PassSummary& pass = result.pass;
  Count end = pass.most_batches;
  for (const check::RankGroup& group : pass.groups())
    end = std::max(end, group.declared_steps.value_or(0));

  LaneChart chart(0, end);
  const std::vector<Kind> kinds = kinds_of(pass, job.shape().world_size);
  const Count hidden = std::max<Count>(std::ssize(kinds) - kMostLanes, 0);
  for (Count index = 0; index < std::ssize(kinds); ++index) {
    if (index == kMostLanes / 2 && hidden > 0) {
      chart.add_lane("...", {}, counted(hidden, "more kind"));
      index += hidden;
    }
    const auto& [ranks, group] = kinds[index];
    chart.add_lane(kind_label(ranks), batch_marks(job, pass, *group),
                   counted(group->steps, "batch"));
  }
  chart.add_number_axis("batch");
  chart.explain(Ink::solid, "full batches");
  chart.explain(Ink::dotted, "a short batch");
  chart.explain(Ink::fault, "a batch too small for the model");
  chart.explain(Ink::hatched, "no batch, while others go on");
  chart.explain(Ink::rule, "the declared length");
  return section(kTitle, chart.html(kTitle));
}

}  // namespace lockstep::reports

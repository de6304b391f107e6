// Wrong accounts of what a pass of the stream planner has left.
#include "fuzz/mutants/mutant.hpp"

namespace lockstep::fuzz {
namespace {

std::vector<Stretch> as_one_offset(const ExactStreamPlanner& planner, Count steps) {
  const std::vector<Stretch> all = planner.left_after(0);
  if (all.empty()) return {};
  return {{all.front().start + planner.batches().rows_after(steps), all.back().end}};
}

std::vector<Stretch> with_prefetch(const ExactStreamPlanner& planner, Count steps) {
  return planner.left_after(std::min(steps + 1, planner.batches().steps()));
}

std::vector<Stretch> without_gaps(const ExactStreamPlanner& planner, Count steps) {
  const std::vector<Stretch> before = planner.left_after(0);
  std::vector<Stretch> left = planner.left_after(steps);
  if (before.size() > 1 && !left.empty()) left = {{left.front().start, left.back().end}};
  return left;
}

std::vector<Stretch> without_dropped_rows(const ExactStreamPlanner& planner, Count steps) {
  std::vector<Stretch> left = planner.left_after(steps);
  const std::vector<Stretch> dropped = planner.left_after(planner.batches().steps());
  if (!dropped.empty()) left.back().end = dropped.back().start;
  return left;
}

Mutant mutant(std::string_view name, std::string_view about, LeftAfter left_after) {
  return {.name = name, .part = Part::stream, .about = about, .left_after = left_after};
}

}  // namespace

std::vector<Mutant> stream_mutants() {
  return {
      mutant("stream-one-offset", "takes the rows that were read for a prefix of the order",
             as_one_offset),
      mutant("stream-prefetch", "counts a batch that was only fetched", with_prefetch),
      mutant("stream-second-resume", "a second resume forgets what the first left out",
             without_gaps),
      mutant("stream-forgets-dropped", "rows that one shape could not read are lost to the next",
             without_dropped_rows),
  };
}

}  // namespace lockstep::fuzz

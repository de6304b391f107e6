#include "fuzz/case_blocks.hpp"

#include "fuzz/edges.hpp"
#include "fuzz/goal.hpp"
#include "sim/base/error.hpp"

namespace lockstep::fuzz {
namespace {

std::uint64_t edges_of(const Scenario& scenario) {
  std::uint64_t reached = 0;
  for (std::size_t edge = 0; edge < all_edges().size(); ++edge)
    reached |= std::uint64_t{all_edges()[edge].reached(scenario)} << edge;
  return reached;
}

}  // namespace

BlockWorker CaseBlocks::worker(std::function<bool()> should_stop,
                               const std::atomic<bool>* stop) const {
  return [goal = goal, first = first, end = cases, space = space_of(goal),
          oracle = std::shared_ptr(oracle_of(goal, stop)),
          should_stop = std::move(should_stop)](Count block) mutable -> std::any {
    std::vector<CaseResult> results;
    for (Count index = first + block * kCasesInBlock;
         std::ssize(results) < kCasesInBlock && index < end; ++index) {
      if (should_stop && should_stop()) break;
      // Each case has its own random stream, so it is the same on whichever thread generates it.
      SeededChoices choices(goal.fixed.seed, index);
      const Scenario scenario = generate(space, choices);
      try {
        Violations violations = judge(goal, *oracle, scenario);
        if (std::ranges::any_of(violations, &Violation::is_fatal)) end = index;
        results.push_back({edges_of(scenario), std::move(violations)});
      } catch (const InputError& error) {
        results.push_back({.refusal = error.what()});
      } catch (const Interrupted&) {
        break;
      }
    }
    return results;
  };
}

}  // namespace lockstep::fuzz

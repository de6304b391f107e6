#include "fuzz/mutants/mutant.hpp"

#include <iterator>

namespace lockstep::fuzz {

const std::vector<Mutant>& all_mutants() {
  static const std::vector<Mutant> mutants = [] {
    std::vector<Mutant> all;
    for (const auto family :
         {planner_mutants, stream_mutants, mix_mutants, run_mutants, ring_mutants, loop_mutants})
      std::ranges::copy(family(), std::back_inserter(all));
    return all;
  }();
  return mutants;
}

const Mutant& mutant_named(std::string_view name) {
  std::vector<std::string_view> known;
  std::ranges::transform(all_mutants(), std::back_inserter(known), &Mutant::name);
  return all_mutants()[index_of("mutant", name, known)];
}

}  // namespace lockstep::fuzz

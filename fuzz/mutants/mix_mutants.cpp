// Wrong arithmetic for a mix.
#include <numeric>

#include "fuzz/mutants/mutant.hpp"

namespace lockstep::fuzz {
namespace {

std::vector<Count> with_rest_to_last(const MixOrder& order, const Scenario& scenario) {
  const std::vector<double>& weights = scenario.mix_weights;
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  std::vector<Count> shares;
  Count left = order.rows();
  for (const double weight : weights) {
    const long double exact = weight / total * static_cast<long double>(order.rows());
    shares.push_back(exact < static_cast<long double>(left) ? static_cast<Count>(exact) : left);
    left -= shares.back();
  }
  shares.back() += left;
  return shares;
}

Count one_source_after_another(const MixOrder& order, Count position) {
  Count source = 0;
  for (; position >= order.shares()[source]; ++source) position -= order.shares()[source];
  return source;
}

RoundPart as_in_first_epoch(const MixOrder& order, Count source, Count /*epoch*/, Stretch given) {
  return order.round_part(source, 0, given);
}

RoundPart always_first_round(const MixOrder& order, Count source, Count epoch, Stretch given) {
  return {0, order.round_part(source, epoch, given).positions};
}

Mutant mix_mutant(std::string_view name, std::string_view about, const MixArithmetic& mix) {
  return {.name = name, .part = Part::mix, .about = about, .mix = mix};
}

}  // namespace

std::vector<Mutant> mix_mutants() {
  return {
      mix_mutant("mix-rest-to-last", "the last source gets all the rows that rounding leaves",
                 {.shares = with_rest_to_last}),
      mix_mutant("mix-not-spread", "each source gives its whole share before the next begins",
                 {.source_at = one_source_after_another}),
      mix_mutant("mix-forgets-epochs", "every epoch reads each source from its beginning",
                 {.round_part = as_in_first_epoch}),
      mix_mutant("mix-one-shuffle", "a source comes round again in the same order",
                 {.round_part = always_first_round}),
  };
}

}  // namespace lockstep::fuzz

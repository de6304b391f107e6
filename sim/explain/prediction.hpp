// Compares what a dead job left with what `check` predicts for its scenario.
#pragma once

#include "sim/explain/explanation.hpp"

namespace lockstep::explain {

enum class Agreement {
  same_ranks,
  other_ranks,
  no_ranks,  ///< `check` predicts a hang, and the input singles out no rank to compare.
  no_hang,
  undecided
};
constexpr auto names_of(Agreement /*any*/) {
  return names("same-ranks", "other-ranks", "no-ranks", "no-hang", "undecided");
}

struct Prediction {
  Agreement agreement = Agreement::no_hang;
  const Finding* finding = nullptr;  ///< The error of `check` that would end the job.
};

/// The result refers to the judgement.
Prediction compare(const ExplainedAttempt& attempt, const Judgement& checked);

}  // namespace lockstep::explain

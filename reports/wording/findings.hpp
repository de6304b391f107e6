#pragma once

#include <string>

#include "sim/scenario/scenario.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep {

struct Wording {
  std::string headline;  ///< A few words that can follow "UNSAFE: ".
  std::string message;   ///< What happens, to whom, and why.
};

Wording word(const Finding& finding, const Scenario& scenario);

Wording word(Doubt doubt, const Judgement& judgement);

/// "UNSAFE: the job hangs". `all_well` stands after SAFE. `outcome` is that of a run, if one was
/// played.
std::string headline(const Judgement& judgement, const Scenario& scenario,
                     std::string_view all_well, Outcome outcome = Outcome::completed);

/// What `word` falls back on for each family of findings. They give nothing for another family's.
std::optional<Wording> word_pass_finding(const Finding& finding, const Scenario& scenario);
std::optional<Wording> word_run_finding(const Finding& finding, const Scenario& scenario);
std::optional<Wording> word_ring_finding(const Finding& finding, const Scenario& scenario);

/// A source's name where the user gave one, else "source 3".
std::string source_words(const Scenario& scenario, Count source);

}  // namespace lockstep

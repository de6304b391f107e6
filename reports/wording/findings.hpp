#pragma once

#include <string>

#include "sim/scenario/scenario.hpp"
#include "sim/verdict/judgement.hpp"

namespace lockstep {

struct Wording {
  std::string headline;  ///< A few words that can follow "UNSAFE: ".
  std::string message;   ///< What happens, to whom, and why.
  std::string hint;      ///< What to try. It has not been checked, and may be empty.
};

Wording word(const Finding& finding, const Scenario& scenario);

Wording word(Doubt doubt);

/// "UNSAFE: the job hangs". `all_well` stands after SAFE.
std::string headline(const Judgement& judgement, const Scenario& scenario,
                     std::string_view all_well);

/// What to try about each error and doubt, once each.
std::vector<std::string> hints_for(const Judgement& judgement, const Scenario& scenario);

/// What `word` falls back on for each family of findings. They give nothing for another family's.
std::optional<Wording> word_pass_finding(const Finding& finding, const Scenario& scenario);
std::optional<Wording> word_run_finding(const Finding& finding, const Scenario& scenario);
std::optional<Wording> word_ring_finding(const Finding& finding, const Scenario& scenario);

/// A source's name where the user gave one, else "source 3".
std::string source_words(const Scenario& scenario, Count source);

}  // namespace lockstep

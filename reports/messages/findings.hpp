#pragma once

#include <string>

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::reports {

struct Message {
  std::string headline;  ///< A few words that can follow "UNSAFE: ".
  std::string message;   ///< What happens, to whom, and why.
};

Message message_of(const Finding& finding, const Scenario& scenario);

Message message_of(UnknownReason unknown_reason, const Judgement& judgement);

/// "UNSAFE: the job hangs". `all_well` stands after SAFE. `outcome` is that of a run, if one was
/// played.
std::string headline(const Judgement& judgement, const Scenario& scenario,
                     std::string_view all_well, Outcome outcome = Outcome::completed);

/// What `word` falls back on for each family of findings. They give nothing for another family's.
std::optional<Message> word_pass_finding(const Finding& finding, const Scenario& scenario);
std::optional<Message> word_run_finding(const Finding& finding, const Scenario& scenario);
std::optional<Message> word_ring_finding(const Finding& finding, const Scenario& scenario);

/// A source's name where the user gave one, else "source 3".
std::string source_words(const Scenario& scenario, Count source);

}  // namespace lockstep::reports

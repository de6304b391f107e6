#pragma once

#include <string>

#include "sim/model/findings/judgement.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::reports {

struct Message {
  std::string headline;  ///< The headline is a few words that can follow "UNSAFE: ".
  std::string message;   ///< The message says what happens, to which ranks, and why.
};

Message message_of(const Finding& finding, const Scenario& scenario);

Message message_of(UnknownReason unknown_reason, const Judgement& judgement);

/// A headline reads "UNSAFE: the job hangs" or "SAFE: <all_well>". Simulations pass `outcome`.
std::string headline(const Judgement& judgement, const Scenario& scenario,
                     std::string_view all_well, Outcome outcome = Outcome::completed);

/// message_of tries each of these. Each returns nullopt for a finding of another family.
std::optional<Message> word_script_finding(const Finding& finding, const Scenario& scenario);
std::optional<Message> word_pass_finding(const Finding& finding, const Scenario& scenario);
std::optional<Message> word_run_finding(const Finding& finding, const Scenario& scenario);
std::optional<Message> word_ring_finding(const Finding& finding, const Scenario& scenario);

/// The sentence names the first of so many files that a manifest has more than once.
std::string listed_twice_words(const std::string& first, Count files);

/// The result is the source's name if the user gave one, or else a label such as "source 3".
std::string source_words(const Scenario& scenario, Count source);

}  // namespace lockstep::reports

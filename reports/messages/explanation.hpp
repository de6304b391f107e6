// The words of `explain`. Text from the input comes out printable.
#pragma once

#include <string>

#include "reports/messages/findings.hpp"
#include "sim/explain/prediction.hpp"

namespace lockstep::reports {

/// "all-reduce 9,120", "recv from rank 3", "all-gather 7 of group 35".
std::string call_words(const explain::Call& call);

/// "in all-reduce 9,120 of 6,563,840 elements, for 600 s".
std::string state_words(const explain::RankRow& row);

/// "train.py:85", or nothing.
std::string code_words(const explain::Place& place);

/// "slurm-4411.out:8812", or nothing.
std::string citation_words(const explain::Explanation& explanation, explain::Citation from);

Message message_of(const explain::ExplainedAttempt& attempt);

/// What to look at, or to collect next time.
std::string next_words(const explain::ExplainedAttempt& attempt);

/// The `lockstep run` that may repeat the failure, or nothing if it points away from the script.
std::string rehearsal_command(const explain::ExplainedAttempt& attempt);

std::string prediction_words(const explain::Prediction& prediction, const Scenario& scenario);

}  // namespace lockstep::reports

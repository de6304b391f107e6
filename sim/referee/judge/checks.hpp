// Gives each check of `run` its status, and has the words for gaps and allowances.
#pragma once

#include "sim/referee/script_result.hpp"

namespace lockstep::referee {

std::string_view id_of(Allowance allowance);
std::string_view sentence_of(Allowance allowance);
std::string sentence_of(Gap gap, const std::string& detail);
/// Whether the gap leaves its check not made.
bool blocks(Gap gap);
Check check_of(Gap gap);
Check check_of(const Finding& finding);

/// Applies the job's policy, puts causes before their symptoms, and sets `checks`. A check that the
/// user asked for, and that was not made, makes the verdict unknown.
void conclude(ScriptResult& result);

}  // namespace lockstep::referee

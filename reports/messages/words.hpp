// These functions format numbers, lists and paragraphs. The comments show example output.
#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <vector>

#include "sim/model/findings/finding.hpp"
#include "sim/model/scenario/types.hpp"

namespace lockstep::reports {

/// "12,345".
std::string number(Count value);

/// "1 row", "2 rows", "3 batches".
std::string counted(Count value, std::string_view noun);

/// "12%", "0.3%", "under 0.01%". Only a share of exactly 0 or 1 is shown as 0% or 100%.
std::string percent(double share);

inline std::string percent(Count part, Count whole) {
  return percent(static_cast<double>(part) / static_cast<double>(whole));
}

/// "0.4 s", "12 min", "3.5 h".
std::string duration_words(double seconds);

/// The seconds in the unit that duration_words picks.
double duration_unit(double seconds);

/// "0.0123", "45.6", "1,234".
std::string rounded(double value);

/// "0-3, 8, 12 and 90 more".
std::string rank_numbers(const RankSet& ranks);

/// "rank 2", "ranks 0-3".
std::string rank_words(const RankSet& ranks);

/// "Rank 2 gets", "Ranks 0-3 get".
std::string ranks_do(const RankSet& ranks, std::string_view singular, std::string_view plural);

/// "93 of 64, 1 of 40", which means 93 batches of 64 rows and then one of 40.
std::string batch_words(std::span<const BatchRun> batches);

/// "s0 [0, 8)", "s1 [2, 99) taking 1 in 4".
std::string row_words(const SourceRows& rows, std::string_view source_name);

std::string id_words(FindingIds ids);

/// "a, b and c".
std::string listed(const std::vector<std::string>& items);

std::string capitalised(std::string text);

/// Text wraps at 100 columns and ends with a newline. Lines after the first are indented to `lead`.
std::string paragraph(std::string_view lead, std::string_view text);

std::string columns(std::string_view indent, const std::vector<std::vector<std::string>>& rows);

/// Words are quoted where needed, so that a POSIX shell reads them back unchanged.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace lockstep::reports

// Numbers, lists and paragraphs as people read them.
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

/// "12%", "0.3%", "under 0.01%". Only none and all are 0% and 100%.
std::string percent(double share);

inline std::string percent(Count part, Count whole) {
  return percent(static_cast<double>(part) / static_cast<double>(whole));
}

/// "0-3, 8, 12 and 90 more".
std::string rank_numbers(const RankSet& ranks);

/// "rank 2", "ranks 0-3".
std::string rank_words(const RankSet& ranks);

/// "Rank 2 gets", "Ranks 0-3 get".
std::string ranks_do(const RankSet& ranks, std::string_view singular, std::string_view plural);

/// "93 x 64, 40, 8".
std::string batch_words(std::span<const BatchRun> batches);

/// "s0 [0, 8)", "s1 [2, 99) every 4th".
std::string row_words(const SourceRows& rows, std::string_view source_name);

std::string id_words(FindingIds ids);

/// "a, b and c".
std::string listed(const std::vector<std::string>& items);

std::string capitalised(std::string text);

/// Breaks text into lines of at most 100 columns. `lead` begins the first, and the rest are
/// indented as far. It ends with a line break.
std::string paragraph(std::string_view lead, std::string_view text);

/// Rows of cells in aligned columns.
std::string columns(std::string_view indent, const std::vector<std::vector<std::string>>& rows);

/// Words that a POSIX shell reads back as they are.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace lockstep::reports

#include "reports/messages/words.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>

#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string number(Count value) {
  return fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(value)));
}

std::string counted(Count value, std::string_view noun) {
  const char* ending = value == 1 ? "" : noun.ends_with("tch") || noun.ends_with("ss") ? "es" : "s";
  return fmt::format("{} {}{}", number(value), noun, ending);
}

std::string percent(double share) {
  const double value = 100 * share;
  if (value > 0 && value < 0.01) return "under 0.01%";
  if (value > 99.5 && value < 100) return "over 99%";
  return value >= 10 ? fmt::format("{:.0f}%", value) : fmt::format("{:.2g}%", value);
}

std::string rounded(double value) {
  if (value >= 1e15) return fmt::format("{:.2e}", value);
  if (value >= 100 || value <= 0) return number(std::llround(value));
  return value < 1e-3 ? fmt::format("{:.6f}", value) : fmt::format("{:.3g}", value);
}

double duration_unit(double seconds) { return seconds < 120 ? 1 : seconds < 7200 ? 60 : 3600; }

std::string duration_words(double seconds) {
  const double unit = duration_unit(seconds);
  return rounded(seconds / unit) + (unit == 1 ? " s" : unit == 60 ? " min" : " h");
}

std::string rank_numbers(const RankSet& ranks) {
  constexpr std::size_t kMostRanges = 4;
  std::vector<std::string> parts;
  Count shown = 0;
  for (const auto& [first, count] : ranks.ranges()) {
    if (parts.size() == kMostRanges) break;
    parts.push_back(count == 1 ? std::to_string(first)
                               : fmt::format("{}-{}", first, first + count - 1));
    shown += count;
  }
  const std::string more =
      shown < ranks.size() ? fmt::format(" and {} more", number(ranks.size() - shown)) : "";
  return fmt::format("{}{}", fmt::join(parts, ", "), more);
}

std::string rank_words(const RankSet& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + rank_numbers(ranks);
}

std::string ranks_do(const RankSet& ranks, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", capitalised(rank_words(ranks)),
                     ranks.size() == 1 ? singular : plural);
}

std::string batch_words(std::span<const BatchRun> batches) {
  constexpr std::size_t kMostRuns = 6;
  if (batches.empty()) return "none";
  std::vector<std::string> parts;
  for (const auto& [size, count] : batches.first(std::min(batches.size(), kMostRuns))) {
    parts.push_back(fmt::format("{} of {}", number(count), number(size)));
  }
  return fmt::format("{}{}", fmt::join(parts, ", "), batches.size() > kMostRuns ? ", ..." : "");
}

std::string row_words(const SourceRows& rows, std::string_view source_name) {
  const std::string range =
      fmt::format("{} [{}, {})", printable(source_name), rows.start, rows.end);
  return rows.stride == 0 ? range
                          : fmt::format("{} taking {} in {}", range, rows.block, rows.stride);
}

std::string id_words(FindingIds ids) {
  std::vector<std::string_view> each;
  for (const FindingId id : ids) each.push_back(name_of(id));
  return fmt::format("{}", fmt::join(each, ", "));
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string paragraph(std::string_view lead, std::string_view text) {
  constexpr std::size_t kWidth = 100;
  const std::size_t indent = width_of(lead);
  std::string lines(lead);
  std::size_t column = indent;
  for (const std::string_view word : split(text, ' ')) {
    if (column > indent && column + 1 + width_of(word) > kWidth) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width_of(word);
  }
  return lines + '\n';
}

std::string columns(std::string_view indent, const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      if (i + 1 < row.size()) line.append(widths[i] + 2 - width_of(row[i]), ' ');
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  return fmt::format("{}", fmt::join(quoted, " "));
}

}  // namespace lockstep::reports

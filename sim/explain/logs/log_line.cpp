#include "sim/explain/logs/log_line.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "sim/base/text.hpp"
#include "sim/explain/evidence.hpp"

namespace lockstep::explain {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kLongestLabel = 256;

/// Takes a whole number from the start of the text.
std::optional<Count> take_number(std::string_view& text) {
  Count value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

std::optional<Count> as_rank(std::string_view digits) {
  const auto number = is_digits(digits) ? take_number(digits) : std::nullopt;
  return number < kMostRanks ? number : std::nullopt;
}

/// The length of the time that `kubectl logs --timestamps` and container runtimes put first.
std::size_t time_length(std::string_view text) {
  if (text.size() < 20 || text[4] != '-' || text[10] != 'T' || !is_digits(text.substr(0, 4)))
    return 0;
  const std::size_t end = std::min(text.find(' '), text.size() - 1) + 1;
  const std::string_view stream = text.substr(end, 9);
  return stream == "stdout F " || stream == "stderr F " ? end + stream.size() : end;
}

/// The length of one label at the start of the text, or 0. It notes any number that the label has.
std::size_t label_length(std::string_view text, Speaker& speaker) {
  text = text.substr(0, kLongestLabel);
  const auto through = [&](std::string_view end) {
    const std::size_t at = text.find(end);
    return at == text.npos ? 0 : at + end.size();
  };
  if (text.starts_with("[pod/")) return through("] ");
  if (text.starts_with('(') && text.find("pid=") < text.find(") ")) return through(") ");  // Ray.
  const std::size_t tag = text.find("]<std");  // mpirun: "[1,12]<stderr>:".
  if (text.starts_with('[') && tag != text.npos && text.find(',') < tag) {
    speaker.task = as_rank(text.substr(text.find(',') + 1, tag - text.find(',') - 1));
    return through(">:");
  }
  if (text.starts_with('[') && through("]:") > 0 && text.find(' ') >= through("]:")) {
    const std::string_view role = text.substr(1, through("]:") - 3);  // torchrun: "[default3]:".
    speaker.local_rank = as_rank(role.substr(role.find_last_not_of(kDigits) + 1));
    return speaker.local_rank ? through("]:") : 0;
  }
  const std::size_t start = std::min(text.find_first_not_of(' '), text.size());
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_", start);
  if (end == text.npos || end == start) return 0;
  const std::string_view word = text.substr(start, end - start);
  const bool has_colon = text.substr(end, 2) == ": ";
  if (has_colon && is_digits(word)) speaker.task = as_rank(word);  // srun: " 12: ".
  if (word.find_first_of(kDigits) == word.npos || (start > 0 && !is_digits(word))) return 0;
  if (has_colon) return end + 2;                             // pdsh: "node-3: ".
  const std::size_t bar = text.find_first_not_of(' ', end);  // Docker Compose: "worker-1  | ".
  return bar != text.npos && bar > end && text.substr(bar, 2) == "| " ? bar + 2 : 0;
}

LogLine without_labels(std::string_view text) {
  constexpr int kLabelsInRow = 6;
  Speaker speaker;
  for (int labels = 0; labels < kLabelsInRow; ++labels) {
    text.remove_prefix(time_length(text));
    const std::size_t length = label_length(text, speaker);
    if (length == 0) break;
    speaker.label += text.substr(0, length);
    text.remove_prefix(length);
  }
  return {std::move(speaker), text};
}

struct RankPrefix {
  std::size_t start = 0;
  std::size_t end = 0;
  Count rank = 0;
};

/// PyTorch writes `[rankN]:` before a space in a traceback, and before `[E` or the like in C++.
/// With `--role rank --tee`, torchrun writes the same before anything, and means the local rank.
std::optional<RankPrefix> next_rank_prefix(std::string_view line, std::size_t from) {
  constexpr std::string_view kStart = "[rank";
  for (std::size_t at = line.find(kStart, from); at != line.npos; at = line.find(kStart, at + 1)) {
    std::string_view rest = line.substr(at + kStart.size());
    const auto rank = take_number(rest);
    if (!rank || *rank < 0 || *rank >= kMostRanks || !rest.starts_with("]:")) continue;
    rest.remove_prefix(2);
    const bool is_of_cpp = rest.size() > 1 && rest[0] == '[' && rest[1] >= 'A' && rest[1] <= 'Z';
    const bool is_after_abort = trimmed(rest.substr(0, 16)).starts_with("what():");
    if (is_of_cpp || (rest.starts_with(' ') && !is_after_abort))
      return RankPrefix{at, line.size() - rest.size(), *rank};
  }
  return std::nullopt;
}

/// Where a message of PyTorch's C++ begins after other text, as with "[E1231 10:57 Work.cpp:81]".
/// Before release 2.2 nothing else parts two ranks' messages on one line.
std::size_t next_cpp_header(std::string_view text) {
  constexpr std::size_t kLongestHeader = 80;
  const std::size_t start = std::min(text.find_first_not_of(' '), text.size());
  for (std::size_t at = text.find("[E", start + 1); at != text.npos; at = text.find("[E", at + 1)) {
    const std::string_view header = text.substr(at, kLongestHeader);
    if (header.find(".cpp:") < header.find_first_of("[]", 1)) return at;
  }
  return text.npos;
}

void add_parts(LogLine part, std::vector<LogLine>& parts) {
  for (auto at = next_cpp_header(part.text); at != part.text.npos;
       at = next_cpp_header(part.text)) {
    parts.push_back({std::exchange(part.speaker, {}), part.text.substr(0, at)});
    part.text.remove_prefix(at);
  }
  parts.push_back(std::move(part));
}

/// The length of the escape sequence at the start of the text.
std::size_t escape_length(std::string_view text) {
  if (text.size() < 2) return text.size();
  if (text[1] == ']') {  // A title or a link, which a bell or "ESC \" ends.
    const std::size_t end = text.find_first_of("\a\x1B", 2);
    return end == text.npos ? text.size() : text[end] == '\a' ? end + 1 : end;
  }
  const bool has_parameters = text[1] == '[';
  std::size_t end = has_parameters ? 2 : 1;
  while (end < text.size() && text[end] >= ' ' && text[end] <= (has_parameters ? '?' : '/')) ++end;
  return std::min(end + 1, text.size());
}

}  // namespace

std::string_view LogLine::after(std::string_view phrase) const {
  const std::size_t at = text.find(phrase);
  return at == text.npos ? "" : text.substr(at + phrase.size());
}

std::string_view LogLine::between(std::string_view phrase, std::string_view end) const {
  const std::string_view rest = after(phrase);
  const std::size_t at = rest.find(end);
  return at == rest.npos ? "" : rest.substr(0, at);
}

std::optional<Count> LogLine::number_after(std::string_view phrase, std::string_view ends) const {
  constexpr Count kLargest = Count{1} << 60;  // Sums of a few such numbers cannot overflow.
  std::string_view rest = after(phrase);
  while (rest.starts_with(' ')) rest.remove_prefix(1);
  const auto number = take_number(rest);
  const bool is_whole = ends.empty() || (!rest.empty() && ends.find(rest.front()) != ends.npos);
  return is_whole && number > -kLargest && number < kLargest ? number : std::nullopt;
}

std::string without_escapes(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t at = std::min(text.find('\x1B'), text.size());
    plain += text.substr(0, at);
    text.remove_prefix(at);
    text.remove_prefix(escape_length(text));
  }
  if (plain.find('\0') != plain.npos) std::erase(plain, '\0');
  return plain;
}

std::vector<LogLine> split_by_speaker(std::string_view line) {
  auto prefix = next_rank_prefix(line, 0);
  const LogLine first = without_labels(line.substr(0, prefix ? prefix->start : line.size()));
  Speaker speaker = first.speaker;
  std::vector<LogLine> parts;
  if (!prefix || !first.text.empty()) add_parts(first, parts);
  while (prefix) {
    const auto next = next_rank_prefix(line, prefix->end);
    const std::size_t end = next ? next->start : line.size();
    // The label at the start of the line is not that of a rank which has cut in.
    if (!parts.empty()) speaker = {};
    speaker.rank = prefix->rank;
    add_parts({speaker, line.substr(prefix->end, end - prefix->end)}, parts);
    prefix = next;
  }
  return parts;
}

std::string excerpt_of(std::string_view text) {
  constexpr std::size_t kLongest = 240;
  text = trimmed(text);
  if (text.size() <= kLongest) return std::string(text);
  std::size_t end = kLongest;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // It is inside a character of UTF-8.
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace lockstep::explain

#include "sim/explain/logs/log_reader.hpp"

#include <algorithm>
#include <cstdint>

#include "sim/explain/logs/log_formats.hpp"
#include "sim/explain/logs/marker_search.hpp"

namespace lockstep::explain {
namespace {

/// A longer line is read in parts, which overlap so that no message is lost between them.
constexpr std::size_t kLongestLine = 1 << 16;
constexpr std::size_t kOverlap = 1 << 11;

const MarkerSearch& marker_search() {
  static const MarkerSearch search = [] {
    std::vector<std::string_view> markers{Stacks::kTracebackMarker, Stacks::kWatchdogMarker};
    for (const LogFormat& format : log_formats()) markers.push_back(format.marker);
    return MarkerSearch(markers);
  }();
  return search;
}

/// A progress bar ends its line with a carriage return alone, which does not count as a line.
bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

std::size_t line_end(std::string_view text, std::size_t from) {
  return std::find_if(text.begin() + static_cast<std::ptrdiff_t>(from), text.end(), ends_line) -
         text.begin();
}

std::size_t line_start(std::string_view text, std::size_t within) {
  while (within > 0 && !ends_line(text[within - 1])) --within;
  return within;
}

/// The compiler turns sums of bytes into vector instructions, which std::count does not allow.
Count count_line_feeds(std::string_view text) {
  constexpr std::size_t kBlock = 224;
  Count feeds = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < kBlock; ++at) in_block += text[at] == '\n' ? 1 : 0;
    feeds += in_block;
  }
  return feeds + std::ranges::count(text, '\n');
}

}  // namespace

void LogReader::read(std::string_view piece) {
  const std::size_t whole = line_start(piece, piece.size());
  if (whole > 0) {
    const std::size_t first = line_end(piece, 0) + 1;
    read_lines(unfinished_ += piece.substr(0, first));
    read_lines(piece.substr(first, whole - first));
    unfinished_.clear();
  }
  unfinished_ += piece.substr(whole);
  if (unfinished_.size() <= kLongestLine) return;
  read_lines(unfinished_);
  unfinished_.erase(0, unfinished_.size() - kOverlap);
}

void LogReader::read_lines(std::string_view text) {
  const MarkerSearch& search = marker_search();
  std::size_t counted = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (!stacks_.is_following()) {
      const std::size_t marker = search.find(text, at);
      if (marker == text.npos) break;
      at = line_start(text, marker);
    }
    const std::size_t end = line_end(text, at);
    line_ += count_line_feeds(text.substr(counted, at - counted));
    counted = at;
    if (end > at) read_line(text.substr(at, end - at));
    at = end + 1;
  }
  line_ += count_line_feeds(text.substr(counted));
}

void LogReader::read_line(std::string_view line) {
  const std::string plain = without_escapes(line);
  Clues clues;
  for (const LogLine& part : split_by_speaker(plain)) {
    if (stacks_.read(part, clues) || marker_search().find(part.text, 0) == part.text.npos) continue;
    for (const LogFormat& format : log_formats()) {
      if (!part.has(format.marker)) continue;
      format.read(part, clues);
      if (!format.is_suffix) break;
    }
  }
  for (Clue& clue : clues.all) {
    clue.from = {file_, line_};
    restarts_.add(std::move(clue));
  }
}

std::vector<Evidence> LogReader::finish() && {
  read_lines(unfinished_);
  return std::move(restarts_).finish();
}

}  // namespace lockstep::explain

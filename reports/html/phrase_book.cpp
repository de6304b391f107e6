#include "reports/html/phrase_book.hpp"

#include <fmt/core.h>

#include "reports/messages/escapes.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {

std::string PhraseBook::phrase(std::string_view text) {
  auto found = numbers_.find(text);
  if (found == numbers_.end()) {
    found = numbers_.emplace(text, numbers_.size()).first;
    const std::string line = printable(text) + '\n';
    pieces_ += line;
    bytes_ += markup_text(line).size();
  }
  std::string number = fmt::format("{:x}", found->second);
  bytes_ += number.size() + 1;
  return number;
}

std::string PhraseBook::words(std::string_view text) {
  constexpr std::size_t kLongWord = 24;
  std::string numbers;
  while (!text.empty()) {
    std::size_t size = std::min(text.find(' '), text.size() - 1) + 1;
    const std::size_t comma = text.substr(0, size).rfind(',');
    if (size > kLongWord && comma != text.npos) size = comma + 1;
    numbers += (numbers.empty() ? "" : " ") + phrase(text.substr(0, size));
    text.remove_prefix(size);
  }
  return numbers;
}

}  // namespace lockstep::reports

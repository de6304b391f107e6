// Thousands of texts that differ in a word or two, such as the commands of a sweep's cells. Each
// piece is kept once, and a text is the numbers of its pieces. assets/heat_maps.js reads them back.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lockstep::reports {

class PhraseBook {
 public:
  /// The text as one piece.
  std::string phrase(std::string_view text);

  /// The text as a piece for each word, and two for a long list whose last entry may differ.
  std::string words(std::string_view text);

  /// A piece on each line.
  const std::string& pieces() const { return pieces_; }

  /// Of the pieces once escaped, and of all the numbers that were given out.
  std::size_t bytes() const { return bytes_; }

 private:
  std::map<std::string, std::size_t, std::less<>> numbers_;
  std::string pieces_;
  std::size_t bytes_ = 0;
};

}  // namespace lockstep::reports

// A PhraseBook compresses many similar texts, such as the commands of a sweep's cells. It stores
// each piece once, and encodes a text as piece numbers, which assets/heat_maps.js decodes.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lockstep::reports {

class PhraseBook {
 public:
  /// This method encodes the text as one piece.
  std::string phrase(std::string_view text);

  /// This method encodes each word as a piece, but splits a long list before its last entry.
  std::string words(std::string_view text);

  /// Each line holds one piece.
  const std::string& pieces() const { return pieces_; }

  /// The size covers the escaped pieces and all the piece numbers returned so far.
  std::size_t bytes() const { return bytes_; }

 private:
  std::map<std::string, std::size_t, std::less<>> numbers_;
  std::string pieces_;
  std::size_t bytes_ = 0;
};

}  // namespace lockstep::reports

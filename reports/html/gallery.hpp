// Many cases on one page, each a line that opens. However many there are, the page stays small:
// first the bodies are left out and then the lines, and those that failed are the last to go.
#pragma once

#include <functional>

#include "reports/html/markup.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::reports {

class Gallery {
 public:
  struct Entry {
    Verdict tone = Verdict::safe;
    std::string_view word;
    std::string_view name;
    std::string_view summary;
  };

  /// Calls `body` only while there is room for one.
  void add(const Entry& entry, const std::function<Markup()>& body);

  Count size() const { return count(Verdict::safe) + failing(); }
  Count count(Verdict tone) const { return counts_[static_cast<std::size_t>(tone)]; }

  Markup html() const;

 private:
  Count failing() const { return count(Verdict::unsafe) + count(Verdict::unknown); }

  Markup failing_;
  Markup passing_;
  std::array<Count, kNames<Verdict>.size()> counts_{};
  Count without_body_ = 0;
  Count left_out_ = 0;
};

}  // namespace lockstep::reports

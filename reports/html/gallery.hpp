// A Gallery lists many cases as expandable lines. To keep the page small, it drops bodies first and
// then lines, and it drops those of failed cases last.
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

  /// `body` is called only if the page still has room for it.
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

// RunPage collects all the reports of one command into one page.
#pragma once

#include "reports/html/gallery.hpp"
#include "reports/report.hpp"

namespace lockstep::reports {

class RunPage {
 public:
  /// `place` is empty for a report that stands alone.
  void add(const Report& report, const std::string& place);

  std::string html(std::string_view verb) const;

 private:
  Markup alone_;
  Gallery many_;
  Count bad_inputs_ = 0;
};

}  // namespace lockstep::reports

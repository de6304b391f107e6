#pragma once

#include <string>
#include <vector>

#include "reports/html/markup.hpp"
#include "sim/model/findings/judgement.hpp"

namespace lockstep::reports {

struct Dot {
  double x = 0;
  double y = 0;
  Verdict tone = Verdict::safe;
  Count number = 0;  ///< A dot with a number stands out.
  std::string title;
};

struct ScatterAxis {
  const char* name;
  std::string (*words)(double);
  double (*unit_of)(double) = nullptr;
};

/// Draws the dots on logarithmic axes. Those with a coordinate of 0 are left out.
Markup scatter(std::vector<Dot> dots, ScatterAxis across, ScatterAxis up);

}  // namespace lockstep::reports

#include "sim/referee/record/events.hpp"

#include <fmt/format.h>

namespace lockstep::referee {

std::string Operation::words(bool in_full) const {
  std::string text = name;
  if (peer >= 0) text += fmt::format(" {} rank {}", kind == "send" ? "to" : "from", *peer);
  if (in_full && !shape.empty()) text += fmt::format(" [{}]", shape);
  if (!via.empty()) text += fmt::format(", from {}", via);
  if (!handling.empty()) text += fmt::format(", after a {}", handling);
  return text;
}

}  // namespace lockstep::referee

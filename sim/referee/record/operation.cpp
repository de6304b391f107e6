#include "sim/referee/record/operation.hpp"

#include <fmt/format.h>

#include <functional>

namespace lockstep::referee {

Operation::Operation(const Record& record)
    : number(record.number("number")),
      kind(record.text("kind")),
      name(record.text("operation")),
      shape(record.text("shape")),
      handling(record.text("handling")),
      place(record.place()),
      peer(record.maybe("peer")),
      tag(record.number("tag")),
      meaning(record.maybe("meaning")),
      keys(record.texts("keys")),
      is_zeros(record.flag("zeros")) {
  const std::size_t signature = std::hash<std::string>()(peer ? shape : kind + shape);
  call = {Activity::own, static_cast<Count>(signature), record.number("epoch"),
          record.number("batch")};
}

std::string Operation::words(bool in_full) const {
  std::string text = name;
  if (peer >= 0) text += fmt::format(" {} rank {}", kind == "send" ? "to" : "from", *peer);
  if (in_full && !shape.empty()) text += fmt::format(" [{}]", shape);
  if (!handling.empty()) text += fmt::format(", after a {}", handling);
  return text;
}

}  // namespace lockstep::referee

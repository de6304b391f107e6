#include "reports/formats/sweep_csv.hpp"

#include <fmt/format.h>
#include <iterator>

#include "reports/messages/escapes.hpp"
#include "reports/messages/sweep.hpp"

namespace lockstep::reports {
namespace {

void append_number(std::string& line, Count value) {
  const fmt::format_int digits(value);
  line.append(digits.data(), digits.size());
}

void append_text(std::string& line, std::string text) {
  line += csv_line({std::move(text)});
  line.pop_back();
}

void append_measures(std::string& line, const explore::Point& point) {
  const Measures& measures = point.measures;
  const auto end = std::back_inserter(line);
  if (!point.measured) {
    line += ",,,,,,,";
    return;
  }
  fmt::format_to(end, ",{},", measures.optimizer_steps);
  measures.sampled ? fmt::format_to(end, ",")
                   : fmt::format_to(end, "{},{}", measures.lost_share, measures.repeated_share);
  fmt::format_to(end, ",{},{},{},{}", measures.idle_share, measures.read_amplification,
                 measures.time_s, measures.rank_hours);
}

template <class Ids>
void append_ids(std::string& line, Ids ids) {
  for (const auto id : ids) line.append(line.ends_with(',') ? "" : " ").append(name_of(id));
}

}  // namespace

explore::PointVisitor SweepCsv::rows_of(const explore::Sweep& sweep, Printer::Write copy) {
  const std::vector<explore::Axis>& axes = sweep.grid().axes();
  if (!std::exchange(headed_, true)) {
    std::string header;
    for (const explore::Axis& axis : axes) header.append(axis.name()) += ',';
    has_measures_ = asks_about_cost(sweep.grid());
    header += "verdict,errors,unread,repeated,fewest_steps,most_steps,reason";
    if (has_measures_)
      header +=
          ",optimizer_steps,lost_share,repeated_share,idle_share,read_amplification,time_s,rank_"
          "hours";
    write_(header + "\n");
  }
  return [this, &axes, copy = std::move(copy), line = std::string()](
             const explore::Point& point, const explore::Place& place,
             std::string_view reason) mutable {
    line.clear();
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::optional<Count> whole = axes[i].whole(place[i]);
      whole ? append_number(line, *whole) : append_text(line, axes[i].label(place[i]));
      line += ',';
    }
    line.append(name_of(point.verdict)) += ',';
    append_ids(line, point.errors);
    append_ids(line, point.broken);
    for (const Count count : {point.unread, point.repeated}) {
      line += ',';
      if (point.counted && !point.sampled) append_number(line, count);
    }
    for (const Count count : {point.fewest_batches, point.most_batches}) {
      line += ',';
      if (point.counted) append_number(line, count);
    }
    line += ',';
    if (point.verdict == explore::PointVerdict::unknown) append_ids(line, point.unknown_reasons);
    if (!reason.empty()) append_text(line, std::string(reason));
    if (has_measures_) append_measures(line, point);
    write_(line += '\n');
    if (copy) copy(line);
  };
}

}  // namespace lockstep::reports

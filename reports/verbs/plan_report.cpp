#include "reports/html/parts.hpp"
#include "reports/verbs/check_report.hpp"
#include "reports/verbs/sections.hpp"

namespace lockstep::reports {
namespace {

/// The listing of a whole job is truncated to stay readable. One selected worker is shown in full.
std::string readers_text(const Job& job, const check::PlanResult& plan) {
  const bool in_full = plan.selection.rank && plan.readers.size() == 1;
  const std::size_t most_readers = plan.selection.rank ? plan.readers.size() : 32;
  const std::size_t most_intervals = in_full ? plan.intervals.size() : 4;
  std::string text;
  for (std::size_t index = 0; index < std::min(plan.readers.size(), most_readers); ++index) {
    const check::PlanResult::Reader& reader = plan.readers[index];
    const std::span<const SourceRows> intervals = plan.intervals_of(index);
    text += fmt::format("{}rank {}, worker {}: {}\n", index == 0 ? "\n" : "", reader.rank,
                        reader.worker, counted(reader.rows, "row"));
    for (const SourceRows& rows : intervals.first(std::min(intervals.size(), most_intervals))) {
      text += fmt::format("  {}\n", row_words(rows, job.source_name(rows.source)));
    }
    if (intervals.size() > most_intervals) {
      text += fmt::format("  and {} more: see --rank {} --worker {}\n",
                          number(static_cast<Count>(intervals.size() - most_intervals)),
                          reader.rank, reader.worker);
    }
  }
  if (plan.readers.size() > most_readers) {
    text +=
        fmt::format("and {}: pick with --rank, or see all with --format json\n",
                    counted(static_cast<Count>(plan.readers.size() - most_readers), "more worker"));
  }
  return text;
}

std::string plan_html(const Job& job, const check::PlanResult& plan,
                      const explore::LazyHints& hints) {
  const Markup intervals =
      section("Intervals", preformatted(shortened(readers_text(job, plan), 100'000)));
  return check_html(job, plan.check, hints, plan.selection, intervals).html;
}

void write_intervals(JsonWriter& json, const check::PlanResult& plan) {
  json.key("intervals").array([&] {
    for (std::size_t index = 0; index < plan.readers.size();) {
      json.array([&] {
        const Count rank = plan.readers[index].rank;
        for (; index < plan.readers.size() && plan.readers[index].rank == rank; ++index) {
          json.array(plan.intervals_of(index),
                     [&](const SourceRows& rows) { write_rows(json, rows); });
        }
      });
    }
  });
}

}  // namespace

Report plan_report(const Job& job, const check::PlanResult& result,
                   const explore::LazyHints& hints) {
  const auto text = [&] { return check_text(job, result.check, hints, readers_text(job, result)); };
  return {
      .text = text,
      .json =
          [&](JsonWriter& json) {
            write_check(json, job, result.check);
            json.field("rank", result.selection.rank);
            json.field("worker", result.selection.worker);
            if (!result.readers.empty()) write_intervals(json, result);
            write_scenario(json, job.scenario());
          },
      .cases = [&, text] { return single_case(result.check.judgement, job.scenario(), text()); },
      .html = [&] { return plan_html(job, result, hints); }};
}

}  // namespace lockstep::reports

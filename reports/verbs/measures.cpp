#include "reports/verbs/measures.hpp"

#include "reports/messages/assumptions.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {

using fmt::format;

void write_measures(JsonWriter& json, const Measures& measures) {
  json.key("measures").object([&] {
    json.field("optimizer_steps", measures.optimizer_steps);
    json.field("lost_share", measures.sampled ? Value() : Value(measures.lost_share));
    json.field("repeated_share", measures.sampled ? Value() : Value(measures.repeated_share));
    json.field("idle_share", measures.idle_share);
    json.field("read_amplification", measures.read_amplification);
    json.field("time_s", measures.time_s);
    json.field("rank_hours", measures.rank_hours);
  });
}

std::string estimates_words(const Scenario& scenario) {
  return format(
      "Times are your own estimates, put through the plan: compute_ms {}, compute_ms_per_row {} "
      "and read_ms {}. They leave out communication.",
      scenario.compute_ms, scenario.compute_ms_per_row, scenario.read_ms);
}

std::string measures_text(const Scenario& scenario, const Judgement& judgement) {
  if (!judgement.measures) return "";
  const Measures& measures = *judgement.measures;
  const std::string in_vain = measures.read_amplification > 1
                                  ? format(" Workers load {:.4g} rows for each one that is used.",
                                           measures.read_amplification)
                                  : "";
  if ((scenario.given & kCostKeys).empty())
    return in_vain.empty() ? "" : paragraph("", in_vain.substr(1));
  const std::string steps = scenario.mode == Mode::train
                                ? counted(measures.optimizer_steps, "optimizer step") + ", "
                                : "";
  return "\nCost of an epoch\n" +
         paragraph("  ", format("{}{} and {} rank-hours, with {} of batch slots idle.{}", steps,
                                duration_words(measures.time_s), rounded(measures.rank_hours),
                                percent(measures.idle_share), in_vain)) +
         paragraph("  ", estimates_words(scenario));
}

std::string restarts_text(std::span<const check::RestartRecord> restarts) {
  constexpr std::size_t kMostShown = 6;
  std::string text;
  for (std::size_t index = 0; index < std::min(restarts.size(), kMostShown); ++index) {
    const auto& [killed_after, resumed_from, shape, by_fault] = restarts[index];
    text += paragraph(
        "  ",
        format(
            "restart {}: killed{} after step {}, resumed from step {} on {} of {}, batches of {}",
            index + 1, by_fault ? " by a fault" : "", number(killed_after), number(resumed_from),
            counted(shape.world_size, "rank"), counted(shape.num_workers, "worker"),
            number(shape.batch_size)));
  }
  if (restarts.size() > kMostShown)
    text += format("  {} in all\n", counted(std::ssize(restarts), "restart"));
  return text;
}

}  // namespace lockstep::reports

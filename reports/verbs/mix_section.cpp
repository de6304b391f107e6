#include "reports/verbs/mix_section.hpp"

#include <algorithm>
#include <lockstep/core/exact.hpp>

#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/model/scenario/keys.hpp"

namespace lockstep::reports {
namespace {

double times_read_in_epoch(const Job& job, Count source) {
  return static_cast<double>(job.pass_rows()[source]) /
         static_cast<double>(std::max<Count>(job.scenario().rows[source], 1));
}

/// The epochs that the job is set to run, which is a fraction if `max_steps` ends it. There is no
/// answer if a limit, a filter or a change of shape decides that.
std::optional<double> planned_epochs(const Job& job) {
  const Scenario& scenario = job.scenario();
  const Loop& loop = job.loop();
  if (scenario.limit_batches || scenario.declared_steps || scenario.endless) return std::nullopt;
  const auto epochs = static_cast<double>(loop.epochs);
  if (loop.max_steps == kMaxCount) return epochs;
  const Count batches =
      ExactPlanner(job.total_rows(), job.shape(), scenario.smallest_batch(), loop.grad_accum)
          .steps();
  if (batches == 0 || scenario.depends_on_data() ||
      std::ranges::any_of(scenario.restarts, &Restart::states_shape))
    return std::nullopt;
  return std::min(epochs, static_cast<double>(loop.max_steps) *
                              static_cast<double>(loop.grad_accum) / static_cast<double>(batches));
}

}  // namespace

std::string mix_text(const Job& job) {
  constexpr Count kMostShown = 200;
  if (!job.is_mix()) return "";
  const double epochs = planned_epochs(job).value_or(1);
  std::vector<std::vector<std::string>> lines{
      {"source", "has rows", "gives an epoch", "share", "times read in an epoch"}};
  if (epochs != 1) lines.back().emplace_back("in the job");
  for (Count source = 0; source < std::min(job.sources(), kMostShown); ++source) {
    const Count share = job.pass_rows()[source];
    const double times = times_read_in_epoch(job, source);
    lines.push_back({printable(job.source_name(source)), number(job.scenario().rows[source]),
                     number(share), percent(share, job.total_rows()), rounded(times)});
    if (epochs != 1) lines.back().push_back(rounded(times * epochs));
  }
  const std::string more =
      job.sources() > kMostShown
          ? fmt::format("  --format json lists all {}\n", counted(job.sources(), "source"))
          : "";
  return "\nThe mix\n" + columns("  ", lines) + more;
}

std::string mix_text(Scenario scenario) try {
  if (scenario.mix_weights.empty()) return "";
  if (scenario.batch_size == 0) {
    scenario.batch_size = 1;
    unset_key(scenario, Key::max_steps);
  }
  return mix_text(Job(std::move(scenario), strategies::kExactStream));
} catch (const InputError&) {  // The campaign draws the sources too.
  return "";
}

void write_mix(JsonWriter& json, const Job& job) {
  if (!job.is_mix()) return;
  const std::optional<double> epochs = planned_epochs(job);
  json.key("mix").array([&] {
    for (Count source = 0; source < job.sources(); ++source) {
      json.object([&] {
        const double times = times_read_in_epoch(job, source);
        json.field("source", job.source_name(source));
        json.field("rows", job.scenario().rows[source]);
        json.field("epoch_rows", job.pass_rows()[source]);
        json.field("times_per_epoch", times);
        if (epochs) json.field("times_in_job", times * *epochs);
      });
    }
  });
}

}  // namespace lockstep::reports

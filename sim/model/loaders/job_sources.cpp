// Groups a job's data files into its sources.
#include <map>

#include "sim/model/loaders/job.hpp"

namespace lockstep::inline model {

SourcePer source_per(const Scenario& scenario, const Strategy& strategy) {
  return scenario.source_per.value_or(scenario.mix_weights.empty() ? strategy.source_per
                                                                   : SourcePer::entry);
}

std::vector<Count> source_rows(const Scenario& scenario, const Strategy& strategy) {
  const SourcePer per = source_per(scenario, strategy);
  std::vector<Count> rows;
  std::map<std::pair<std::size_t, std::string_view>, std::size_t> groups;
  for (const DataFile& file : scenario.files) {
    std::size_t source = rows.size();
    if (per != SourcePer::file) {
      const std::size_t folder = per == SourcePer::folder ? file.path.rfind('/') + 1 : 0;
      source =
          groups.try_emplace({file.entry, std::string_view(file.path).substr(0, folder)}, source)
              .first->second;
    }
    if (source == rows.size()) rows.push_back(0);
    if (file.rows > kMaxCount - rows[source])
      bad_input("the rows in all are over the limit of 2^63 - 1");
    rows[source] += file.rows;
  }
  return rows;
}

}  // namespace lockstep::inline model

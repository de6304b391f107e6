#include "sim/referee/judge/sites.hpp"

#include <algorithm>

#include "sim/referee/launch/output.hpp"

namespace lockstep::referee {

void add_site(std::vector<Site>& sites, Count rank, const Place& place,
              const std::string& operation) {
  const std::string file = shown_path(place.file);
  auto site = std::ranges::find_if(sites, [&](const Site& each) {
    return each.file == file && each.line == place.line && each.operation == operation;
  });
  if (site == sites.end()) site = sites.insert(site, {{}, file, place.line, operation});
  site->ranks.add(rank);
}

}  // namespace lockstep::referee

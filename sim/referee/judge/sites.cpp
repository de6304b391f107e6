#include "sim/referee/judge/sites.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

namespace lockstep::referee {

Site& add_site(std::vector<Site>& sites, Count rank, const Place& place,
               const std::string& operation, Site::Role role) {
  const std::string file = shown_path(place.file);
  auto site = std::ranges::find_if(sites, [&](const Site& each) {
    return each.file == file && each.line == place.line && each.operation == operation;
  });
  if (site == sites.end()) site = sites.insert(site, {{}, file, place.line, operation, role});
  site->ranks.add(rank);
  return *site;
}

void add_operation(std::vector<Site>& sites, Count rank, const Place& place,
                   const Operation& operation, bool with_sizes) {
  std::string words = operation.words(with_sizes);
  if (!operation.keys.empty()) words += fmt::format(" of {}", fmt::join(operation.keys, ", "));
  add_site(sites, rank, place, words).guard = operation.guard;
  if (operation.forward.line > 0 && operation.forward != place)
    add_site(sites, rank, operation.forward, "its forward pass", Site::Role::leads_there);
}

Finding finding_at(FindingId id, Severity severity, Cause cause, const Meeting& meeting) {
  Finding finding(id, severity, cause);
  for (const auto& [rank, operation] : meeting) {
    finding.ranks.add(rank);
    add_operation(finding.sites, rank, operation.place, operation, false);
  }
  return finding;
}

std::string shown_path(const std::string& file) {
  const std::string folder = std::filesystem::current_path().native() + '/';
  return file.starts_with(folder) ? file.substr(folder.size()) : file;
}

}  // namespace lockstep::referee

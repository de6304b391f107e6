#include "sim/model/findings/policy.hpp"

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace lockstep::inline model {
namespace {

FindingIds named_ids(const std::vector<std::string>& lists) {
  FindingIds ids;
  for (const std::string& list : lists) {
    for (const std::string_view id : split(list, ',')) ids.insert(named<FindingId>("finding", id));
  }
  return ids;
}

}  // namespace

Policy named_policy(const std::vector<std::string>& allow, const std::vector<std::string>& deny,
                    std::optional<Count> budget) {
  const Policy policy{named_ids(allow), named_ids(deny), budget.value_or(kDefaultBudget)};
  if (const FindingIds both = policy.allow & policy.deny; !both.empty()) {
    bad_input("{} is given to both --allow and --deny", name_of(*both.begin()));
  }
  return policy;
}

}  // namespace lockstep::inline model

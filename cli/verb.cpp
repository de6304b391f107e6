#include "cli/verb.hpp"

#include "sim/support/arithmetic.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"

namespace lockstep::cli {

std::vector<std::string> Arguments::all(std::string_view name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::vector<std::string>{} : found->second;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  return all(name).back();
}

std::optional<Count> Arguments::whole(std::string_view name, Count least, Count most) const {
  if (!has(name)) return std::nullopt;
  return whole_number(parse_number(*text(name)), name, least, most);
}

Policy Arguments::policy() const {
  const auto ids = [&](std::string_view option) {
    FindingIds given;
    for (const std::string& list : all(option)) {
      for (const std::string_view id : split(list, ','))
        given.insert(named<FindingId>("finding", id));
    }
    return given;
  };
  const Policy policy{ids("--allow"), ids("--deny"),
                      whole("--budget", 0, kMaxCount).value_or(kDefaultBudget)};
  if (const FindingIds both = policy.allow & policy.deny; !both.empty()) {
    bad_input("{} is given to both --allow and --deny", name_of(*both.begin()));
  }
  return policy;
}

}  // namespace lockstep::cli

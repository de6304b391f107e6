#include "cli/verb.hpp"

#include "sim/support/arithmetic.hpp"
#include "sim/verdict/policy.hpp"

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
  return named_policy(all("--allow"), all("--deny"), whole("--budget", 0, kMaxCount));
}

}  // namespace lockstep::cli

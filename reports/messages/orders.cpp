#include "reports/messages/orders.hpp"

#include "reports/messages/commands.hpp"
#include "reports/messages/words.hpp"

namespace lockstep::reports {
namespace {

std::string tally_words(const Orders& orders) {
  if (orders.failing.empty() && !orders.policy.allow.empty())
    return "No order of the sources was found to have an error that is not allowed.";
  if (orders.method == Orders::Method::bounds)
    return "No order of the sources can fail: even the worst assignment stays within bounds.";
  if (orders.tried == 0) return "The budget ran out before the orders were tried.";
  const std::string tried =
      orders.method == Orders::Method::enumerated
          ? fmt::format("the {} of the sources' sizes", counted(orders.tried, "arrangement"))
          : counted(orders.tried, "sampled order");
  if (orders.failed == 0) {
    return fmt::format("None of {} fails{}.", tried,
                       orders.failing.empty() ? "" : ", so one that does is rare");
  }
  return fmt::format("{} of {} {} ({}).", number(orders.failed), tried,
                     orders.failed == 1 ? "fails" : "fail", percent(orders.failing_share()));
}

}  // namespace

std::string orders_text(const Orders& orders) {
  constexpr std::size_t kLongestCommand = 1000;
  const std::string tally = tally_words(orders);
  if (orders.failing.empty())
    return "\nShuffled\n" + paragraph("  ", tally + " The counts are those of the order given.");
  const std::string command = replay_command(orders);
  return fmt::format(
      "\nShuffled\n{}    {}\n",
      paragraph("  ", tally + " This report is about an order that fails. To repeat it:"),
      command.size() <= kLongestCommand
          ? command
          : "add --format json, and see shuffle.order and shuffle.replay");
}

std::string replay_command(const Orders& orders) {
  return scenario_command("check", orders.replay, orders.policy);
}

}  // namespace lockstep::reports

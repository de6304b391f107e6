#include "sim/referee/judge/padding.hpp"

#include <algorithm>
#include <set>

namespace lockstep::referee {
namespace {

/// Whether the ranks' own cuts, at most one of each rank, add up to the padding.
bool own_cuts_add_up(const ScriptPass& pass, Count padding) {
  std::set<Count> sums{0};
  for (const PassLog& log : pass.ranks) {
    for (const Count before : std::set(sums)) {
      for (const Count rows : log.cuts.own) {
        if (before + rows <= padding) sums.insert(before + rows);
      }
    }
  }
  return sums.contains(padding);
}

/// In a pass that lacks its middle, a slice that ends at the real number of rows cuts nothing.
bool slices_to_the_real_end(const PassLog& log) {
  const auto middle =
      std::ranges::find_if(log.batches, [](auto& each) { return each.left_out > 0; });
  return middle != log.batches.end() && std::ranges::any_of(log.cuts.kept, [&](Count end) {
           return end > middle->size && end <= log.loader.total;
         });
}

bool gathered_rows_leave_torch(const PassLog& log, Count ranks) {
  const Count last = log.batches.empty() ? 0 : log.batches.back().size;
  const Count gathered = log.cuts.gathered_leave_torch;
  const bool is_one_number_a_rank = gathered == ranks && last != 1 && last != ranks;
  return last > 0 && ((gathered >= last && !is_one_number_a_rank) ||
                      (log.cuts.gathers_objects && log.cuts.own_leave_torch >= last));
}

}  // namespace

PaddingFate fate_of_padding(const ScriptPass& pass, Count padding) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(pass.ranks, test); };
  const auto cuts_it = [&](const PassLog& log) {
    return log.cuts.is_trimmed || std::ranges::count(log.cuts.gathered, padding) > 0;
  };
  if (any(cuts_it) || any(slices_to_the_real_end) || own_cuts_add_up(pass, padding))
    return PaddingFate::cut;
  const auto leaves = [&](const PassLog& log) {
    return gathered_rows_leave_torch(log, std::ssize(pass.ranks));
  };
  return any(leaves) ? PaddingFate::leaves_torch : PaddingFate::counted;
}

}  // namespace lockstep::referee

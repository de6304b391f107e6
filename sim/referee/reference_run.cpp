#include "sim/referee/reference_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace lockstep::referee {
namespace {

// A stream may be endless, so it is read only to some multiple of what the job took from it.
constexpr Count kFewestRows = 4096;
constexpr Count kMostRows = 4'000'000;
constexpr Count kMultiple = 8;

}  // namespace

const PassLog* ReferenceRun::rows_of(const LoaderSettings& loader) {
  if (!folder_) {
    std::set<std::pair<Count, Count>> wanted;
    Count rows = kFewestRows;
    for (const ScriptPass& pass : passes_) {
      if (wanted.empty() && pass.loader().id != loader.id) continue;
      wanted.insert(pass.loader().id);
      Count batches = 0;
      for (const PassLog& log : pass.ranks) batches += log.delivered;
      rows = std::max(rows, kMultiple * batches * pass.loader().batch_size.value_or(64));
    }
    folder_ = run_(std::min(rows, kMostRows), [&](const Watch& watch) {
                return std::ranges::includes(watch.loaders_read, wanted);
              }).start.folder;
  }
  const auto file = *folder_ / fmt::format("whole-{}-{}.jsonl", loader.id.first, loader.id.second);
  if (latest_.file != file) latest_ = read_pass_log(file, true);
  return latest_.batches.empty() ? nullptr : &latest_;
}

}  // namespace lockstep::referee

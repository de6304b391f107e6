// Finds the cheapest changes that make a job safe.
#pragma once

#include "sim/base/progress.hpp"
#include "sim/check/checker.hpp"

namespace lockstep::explore {

/// Whether a fix stays safe as the last source grows.
struct Growth {
  /// The fix is safe at the current size and at every larger one.
  bool every_row_count = false;

  /// A size of the last source at which the fix fails, if one was found.
  std::optional<Count> fails_at;
  bool is_first_failure = false;
};

/// A changed scenario that is safe.
struct Fix {
  Scenario scenario;
  KeySet changed;  ///< A changed key that `scenario` does not give was removed.
  Count size = 0;  ///< The user's effort to make the change, used only for ranking.
  Count unread = 0;
  Count repeated = 0;
  bool sampled = false;  ///< `unread` and `repeated` are of the worst draw, only for ranking.
  Growth growth;

  Count rows_wasted() const { return saturating_add(unread, repeated); }
  bool keeps_loader() const { return !changed.contains(Key::strategy); }
};

struct Advice {
  Judgement judgement;  ///< The judgement of the unchanged job.

  /// The fixes, sorted by rows wasted and then by size of change. A safe job has none.
  std::vector<Fix> options;

  /// The job is so large that some changes were not tried.
  bool cut_short = false;

  Runner by = Runner::check;  ///< The verb that called the options safe.
};

enum class Effort {
  brief,  ///< Advice at the end of another report, where a huge job gets no options.
  full,
};

Advice advise(const Job& job, const Policy& policy = {}, Effort effort = Effort::full,
              const Progress& progress = {});

}  // namespace lockstep::explore

// The cheapest changes that make a job safe.
#pragma once

#include "sim/base/progress.hpp"
#include "sim/check/checker.hpp"

namespace lockstep::explore {

/// What comes of a change as the last source grows.
struct Growth {
  /// It is safe at every size from today's upward.
  bool every_row_count = false;

  /// A size of the last source at which it is not. With neither, that is not known.
  std::optional<Count> fails_at;
  bool is_first_failure = false;
};

/// A changed scenario that `check` calls safe.
struct Fix {
  Scenario scenario;
  KeySet changed;  ///< Those that the scenario no longer gives were removed.
  Count size = 0;  ///< How much the change asks of the user, for ranking alone.
  Count unread = 0;
  Count repeated = 0;
  bool sampled = false;  ///< Those two are then of the worst draw, for ranking alone.
  Growth growth;

  Count rows_wasted() const { return saturating_add(unread, repeated); }
  bool keeps_loader() const { return !changed.contains(Key::strategy); }
};

struct Advice {
  Judgement judgement;  ///< Of the job as it is.

  /// The fewest rows lost or doubled first, then the smallest change. None for a safe job.
  std::vector<Fix> options;

  /// The job is so large that some changes were not tried.
  bool cut_short = false;
};

enum class Effort {
  brief,  ///< For the end of another report: a huge job gets no options.
  full,
};

Advice advise(const Job& job, const Policy& policy = {}, Effort effort = Effort::full,
              const Progress& progress = {});

}  // namespace lockstep::explore

// The optimizer steps after which a job can be killed, and which of them have the same outcome.
#pragma once

#include "sim/check/checker.hpp"

namespace lockstep::explore {

class RestartSteps {
 public:
  /// The job is resumed in the shape of its first restart, if it has one.
  RestartSteps(const Job& job, const Policy& policy);

  /// The last step after which the job is still running. It is unknown if the loader raises or the
  /// budget runs out.
  std::optional<Count> last() const { return last_; }

  /// Returns a step whose checkpoint `check` judges as it does a kill after `step`, or nothing if
  /// that step must be judged itself. The result is an early step, which many others share.
  std::optional<Count> equivalent(Count step) const;

 private:
  std::optional<Count> last_;
  Count checkpoint_every_;
  Count epochs_ = 1;
  Count epoch_steps_ =
      0;              ///< It stays 0 unless the unbroken job is safe, and its epochs are alike.
  Count period_ = 0;  ///< If this is not 0, outcomes repeat so many steps apart...
  Count periodic_until_ = 0;  ///< ...up to this step of an epoch.
};

}  // namespace lockstep::explore

// Finds the optimizer step that a restarted job resumed from, and what it got back.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/referee/record/attempt_record.hpp"

namespace lockstep::referee {

/// The whole job, just before one optimizer step.
struct JobState {
  Checksum weights = 0;                                   ///< However they are sharded.
  std::vector<Checksum> optimizers;                       ///< Of each rank.
  std::optional<std::vector<std::vector<double>>> rates;  ///< Of each rank, if the step was taken.
};

std::vector<JobState> states_of(const AttemptRecord& record);

/// The optimizer steps that count, in a job that is killed and restarted.
class Timeline {
 public:
  struct Resumption {
    std::optional<Count> step;  ///< That of the checkpoint, if anything shows it.
    std::optional<Count>
        read_step;  ///< The last at which a file was written that the restart read.
    bool has_its_weights = false;
  };

  /// Goes by the weights, and where those leave a choice, by the files. Rows play no part in it.
  Resumption resumption_of(const AttemptRecord& restart) const;
  /// Keeps the first so many steps, and adds the attempt's own.
  void add(const AttemptRecord& attempt, Count kept);

  const std::vector<JobState>& states() const { return states_; }
  Count steps() const { return steps_; }

 private:
  std::vector<JobState> states_;
  std::map<std::string, Count> written_;  ///< The step at which each path was last written.
  Count steps_ = 0;
};

/// Whether the job wrote any file after its first optimizer step.
bool saves_anything(const AttemptRecord& record);

}  // namespace lockstep::referee

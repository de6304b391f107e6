// The file of `--state`, from which a sweep, a campaign or a count goes on. It has a line of JSON
// that gives the format's version and a checksum of the command; any rows of CSV that a sweep has
// written; a line of JSON with the results so far; and a checksum of all those. From version 2 on,
// the results stand beside the stamps of the files that a script has read.
#pragma once

#include <chrono>
#include <fstream>
#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "commands/command.hpp"
#include "commands/output_file.hpp"
#include "fuzz/axes/axis_campaign.hpp"
#include "sim/explore/sweep/sweep.hpp"
#include "sim/referee/launch/input_files.hpp"

namespace lockstep::commands {

Option state_option();

/// If the request has no `state`, then nothing is loaded or saved.
class StateFile {
 public:
  /// `work` describes what decides the results, beside the request's options. `inputs` is for work
  /// that runs a script. It is an InputError if the file is damaged, if other work wrote it, or if
  /// one of its inputs has changed.
  StateFile(const Request& request, const std::string& work,
            std::shared_ptr<referee::InputFiles> inputs = nullptr);

  /// Passes on the rows of CSV that were saved.
  void replay_rows(const std::function<void(std::string_view)>& write_rows);

  /// Further rows go here, to be saved too.
  std::function<void(std::string_view)> row_keeper();

  /// These leave the argument as it is if there was no file.
  void load(explore::SweepResult& result) const;
  void load(fuzz::CampaignState& state) const;
  void load(fuzz::PointOutcomes& outcomes) const;
  void load(CountsSoFar& counts) const;

  void save(const explore::SweepResult& result);
  void save(const fuzz::CampaignState& state);
  void save(const fuzz::PointOutcomes& outcomes);
  void save(const CountsSoFar& counts);

  /// A callback that saves the results about once a second, or less often if saving is slow.
  template <class Results>
  SaveWork saver(const Results& results) {
    if (!output_) return {};
    return [this, &results] {
      const Clock::time_point began = Clock::now();
      if (began < next_save_) return;
      save(results);
      next_save_ = began + std::max<Clock::duration>(kLeastPause, 50 * (Clock::now() - began));
    };
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::seconds kLeastPause{1};

  [[noreturn]] void refuse(std::string_view why) const;
  void read(const std::string& command);
  void take_up_inputs(const nlohmann::json& stamps);
  void write(std::string_view text);
  void commit(nlohmann::json results);

  std::string path_;
  std::shared_ptr<referee::InputFiles> inputs_;
  std::optional<OutputFile> output_;
  unsigned long checksum_ = 0;
  std::streamoff rows_from_ = 0;
  std::streamoff rows_to_ = 0;
  std::string results_;
  Clock::time_point next_save_ = Clock::now() + kLeastPause;
};

/// The text of the Python files that a command names, so that an edited script is other work.
std::string named_files(const std::vector<std::string>& words);

}  // namespace lockstep::commands

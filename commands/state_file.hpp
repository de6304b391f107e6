// The file of `--state`, from which a sweep, a campaign or a count goes on. It has a line of JSON
// that gives the format's version and a checksum of the command; any rows of CSV that a sweep has
// written; a line of JSON with the results so far; and a checksum of all those.
#pragma once

#include <fstream>
#include <functional>

#include "commands/command.hpp"
#include "commands/output_file.hpp"
#include "fuzz/axes/axis_campaign.hpp"
#include "sim/explore/sweep/sweep.hpp"

namespace lockstep::commands {

Option state_option();

/// If the request has no `state`, then nothing is loaded or saved.
class StateFile {
 public:
  /// `work` describes what decides the results, beside the request's options. A file that is
  /// damaged, or that other work wrote, is an InputError.
  StateFile(const Request& request, const std::string& work);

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

 private:
  void read(const std::string& header);
  void write(std::string_view text);
  void finish(const std::string& results);

  std::string path_;
  std::optional<OutputFile> output_;
  unsigned long checksum_ = 0;
  std::streamoff rows_from_ = 0;
  std::streamoff rows_to_ = 0;
  std::string results_;
};

/// The text of the Python files that a command names, so that an edited script is other work.
std::string named_files(const std::vector<std::string>& words);

}  // namespace lockstep::commands

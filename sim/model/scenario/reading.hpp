// From a parsed document to a Scenario.
#pragma once

#include <optional>
#include <string>

#include "sim/model/scenario/documents.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

/// The document's keys as they are written, with nothing counted. An object with a `scenario` key
/// stands for that scenario.
Scenario read_keys(const Document& document);

/// Reads documents with the same flags over each. Data that the flags name is counted once.
class ScenarioReader {
 public:
  explicit ScenarioReader(Scenario flags = {}) : flags_(std::move(flags)) {}

  const Scenario& flags() const { return flags_; }

  /// Gives the scenario with its data counted. Errors name the file and line.
  Scenario read(const Document& document, const Progress& progress = {});

 private:
  Scenario flags_;
  std::optional<std::pair<ReadOptions, Dataset>> flag_data_;
};

/// Counts the scenario's `data`, or reads its `manifest`. Relative paths start from `folder`.
Dataset read_dataset(const Scenario& scenario, const std::string& folder,
                     const Progress& progress = {});

/// Gives the scenario these files, and a source for each, in place of `data` or `manifest`.
void use_dataset(Scenario& scenario, Dataset data);

/// A scenario from JSON text.
Scenario scenario_from_json(std::string_view text);

}  // namespace lockstep::inline model

#pragma once

#include <optional>
#include <string>

#include "sim/model/scenario/documents.hpp"
#include "sim/model/scenario/scenario.hpp"

namespace lockstep::inline model {

/// Throws an InputError for a file of a later release.
void require_known_schema(const Value& file);

/// Reads the document's keys, or those under its `scenario` key, without counting any data.
Scenario read_keys(const Document& document);

/// Reads documents, overriding each with the same flags. Data that the flags name is counted once.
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

ReadOptions read_options(const Scenario& scenario);

/// Counts the scenario's `data`, or reads its `manifest`. Relative paths start from `folder`.
Dataset read_dataset(const Scenario& scenario, const std::string& folder,
                     const Progress& progress = {}, CountsSoFar* so_far = nullptr);

/// Gives the scenario these files, and a source for each, in place of `data` or `manifest`.
void use_dataset(Scenario& scenario, Dataset data);

Scenario scenario_from_json(std::string_view text);

}  // namespace lockstep::inline model

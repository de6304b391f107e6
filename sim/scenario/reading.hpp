// From a parsed document to a Scenario.
#pragma once

#include "sim/scenario/documents.hpp"
#include "sim/scenario/scenario.hpp"

namespace lockstep {

/// The document's keys as they are written, with nothing counted.
Scenario read_keys(const Document& document);

/// The document's keys with `flags` over them, and its data counted. An object with a `scenario`
/// key stands for that scenario. Errors name the file and line.
Scenario read_scenario(const Document& document, const Scenario& flags,
                       const Progress& progress = {});

/// Replaces `data` or `manifest` with the rows of its files. Relative paths start from `folder`.
void count_rows(Scenario& scenario, const std::string& folder, const Progress& progress = {});

/// Gives the scenario these files, and a source for each.
void use_dataset(Scenario& scenario, Dataset data);

/// A scenario from JSON text, for tests and bindings.
Scenario scenario_from_json(std::string_view text);

}  // namespace lockstep

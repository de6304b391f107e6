// Scenario files as a sequence of parsed objects.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "sim/base/error.hpp"
#include "sim/base/value.hpp"
#include "sim/model/datasets/folders.hpp"

namespace lockstep::inline model {

/// Where a document and its keys stand in their file.
struct Origin {
  std::string file;
  Count line = 0;
  std::map<std::string, Count> key_lines;  ///< The keys under `scenario` are here too.
};

struct Document {
  std::string file;    ///< The name in messages. Empty for a scenario made of flags alone.
  std::string folder;  ///< Where its relative paths start.
  Count line = 0;      ///< Its line in a file of many documents, or else 0.
  Value value;
  std::string error;  ///< Why there is no value. The file's other documents are not affected.

  /// "file" or "file:line".
  std::string place() const;
  Origin origin() const;
};

/// Runs `action`, and prefixes any InputError with file and line. Line 0 means the document's line.
template <class Action>
void at_line(const Document& document, Count line, Action action) {
  try {
    action();
  } catch (const InputError& error) {
    if (document.file.empty()) throw;
    bad_input("{}: {}", line == 0 ? document.place() : fmt::format("{}:{}", document.file, line),
              error.what());
  }
}

using DocumentVisitor = std::function<void(Document&)>;

/// Reads .toml, .json (an object, a list of them, or one a line) or .jsonl. "-" is JSON Lines on
/// standard input, each visited as it arrives. A file that cannot be read, or that holds nothing,
/// gives one document with an error.
void for_each_document(const std::string& path, const DocumentVisitor& visit);

/// Reads text that is already in memory. The extension of `path` gives its format.
void for_each_document(std::string_view text, const std::string& path,
                       const DocumentVisitor& visit);

/// The scenario files in a folder and below it, following links. Data files and manifests are not
/// listed as passed over, since scenarios read those. A pipe or a broken link is an InputError.
Listing scenario_files_under(const std::string& folder);

/// Replaces each folder in `paths` with its scenario files. Throws if a folder has none.
Listing scenario_files(const std::vector<std::string>& paths);

}  // namespace lockstep::inline model

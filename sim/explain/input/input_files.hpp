// Finds the logs and dumps that the user has named.
#pragma once

#include <string>
#include <vector>

namespace lockstep::explain {

struct InputFile {
  enum class Kind { log, dump, other };

  std::string path;
  bool was_named = false;  ///< Otherwise it was found in a folder or by a glob.
  Kind kind = Kind::other;
  std::string problem;  ///< Why some or all of it was passed over.
};

/// Expands folders, globs and braces. Throws an InputError for a word that matches no file.
std::vector<InputFile> list_input(const std::vector<std::string>& words);

/// Gives a `problem` to each file that was not taken for a dump, though its name is like theirs.
void mark_damaged_dumps(std::vector<InputFile>& files);

}  // namespace lockstep::explain

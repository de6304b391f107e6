// Finds the logs and dumps that the user has named, and reads each.
#pragma once

#include <string>
#include <vector>

#include "sim/explain/dumps/tree.hpp"
#include "sim/explain/evidence.hpp"
#include "sim/model/datasets/bytes.hpp"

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
void name_spoiled_dumps(std::vector<InputFile>& files);

/// Keeps its buffers from file to file.
class FileReader {
 public:
  /// Gives the attempts that the file tells of, and sets its `kind` and `problem`. `index` is the
  /// file's number in citations.
  std::vector<Evidence> read(InputFile& file, Count index);
  std::vector<Evidence> read(InputFile& file, Count index, Bytes& bytes);

 private:
  std::string dump_;
  Tree tree_;
};

}  // namespace lockstep::explain

// Tells a log from a dump by its content, and reads it.
#pragma once

#include <string>
#include <vector>

#include "sim/explain/dumps/tree.hpp"
#include "sim/explain/evidence.hpp"
#include "sim/explain/input/input_files.hpp"
#include "sim/model/datasets/bytes.hpp"

namespace lockstep::explain {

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

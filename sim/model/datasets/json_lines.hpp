// Counts the lines of JSON Lines that are not blank. Their strings and brackets are followed, which
// shows a line that is cut or holds two values, at a fraction of the cost of parsing.
#pragma once

#include "sim/base/error.hpp"
#include "sim/model/datasets/byte_stream.hpp"

namespace lockstep::inline model {

/// The file looks like one JSON document. That is not one row, and there is no telling how many.
class JsonDocumentError : public InputError {
 public:
  using InputError::InputError;
};

/// A lone list is always a document. Where the file `may_be_document`, as any `.json` may, so is a
/// lone value with no line break after it.
Count json_lines_rows(ByteStream& text, bool may_be_document);

}  // namespace lockstep::inline model

// Counts the non-blank lines of JSON Lines. Tracking only strings and brackets detects a line that
// is truncated or holds two values, at a fraction of the cost of parsing.
#pragma once

#include <memory>

#include "sim/base/error.hpp"
#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/row_scanner.hpp"

namespace lockstep::inline model {

/// The file looks like one JSON document, so its number of rows cannot be known.
class JsonDocumentError : public InputError {
 public:
  using InputError::InputError;
};

/// Throws JsonDocumentError for a file of one list. With `may_be_document`, as for any `.json`, it
/// also throws for a single value with no line break after it.
std::unique_ptr<RowScanner> scan_json_lines(ByteStream& text, bool may_be_document);

}  // namespace lockstep::inline model

// Counts CSV and TSV rows as pandas does by default: the first row is a header, blank lines are
// skipped, and a quote is special only at the start of a field.
#pragma once

#include <memory>

#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/read_options.hpp"
#include "sim/model/datasets/row_scanner.hpp"

namespace lockstep::inline model {

/// The separator comes from `options`, or else from the first row, or else is `usual`.
std::unique_ptr<RowScanner> scan_csv(ByteStream& text, char usual, const ReadOptions& options);

}  // namespace lockstep::inline model

// Counts the samples in a tar shard as WebDataset groups them.
#pragma once

#include <memory>
#include <string_view>

#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/row_scanner.hpp"

namespace lockstep::inline model {

bool starts_like_tar(std::string_view head);

std::unique_ptr<RowScanner> scan_webdataset(ByteStream& tar);

}  // namespace lockstep::inline model

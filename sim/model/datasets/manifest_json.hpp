#pragma once

#include <string_view>
#include <vector>

#include "sim/model/datasets/byte_stream.hpp"
#include "sim/model/datasets/data_files.hpp"

namespace lockstep::inline model {

Dataset parse_json_manifest(std::string_view text, std::string_view origin,
                            std::string_view rows_column);

bool is_nemo_manifest(std::string_view head);

/// A NeMo manifest has a line for each row, so it is streamed and may be of any size.
std::vector<DataFile> read_nemo_manifest(ByteStream& text, std::string_view origin);

}  // namespace lockstep::inline model

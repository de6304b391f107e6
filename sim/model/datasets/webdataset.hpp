// Counts the samples in a tar shard as WebDataset groups them.
#pragma once

#include <string_view>

#include "sim/model/datasets/byte_stream.hpp"

namespace lockstep::inline model {

bool starts_like_tar(std::string_view head);

Count webdataset_samples(ByteStream& tar);

}  // namespace lockstep::inline model

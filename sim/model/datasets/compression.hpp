#pragma once

#include <memory>

#include "sim/model/datasets/byte_stream.hpp"

namespace lockstep::inline model {

/// Opens a gzip, bzip2, xz, zstd or lz4 file, detected by its first bytes, or returns null. Reading
/// the stream to its end throws if the file is truncated or fails a checksum.
std::unique_ptr<ByteStream> decompressed(Bytes& file);

}  // namespace lockstep::inline model

#pragma once

#include <memory>

#include "sim/model/datasets/byte_stream.hpp"

namespace lockstep::inline model {

/// The content of a gzip, bzip2, xz, zstd or lz4 file, known by its first bytes; else null. Reading
/// it to the end throws if the file is cut short or fails a checksum.
std::unique_ptr<ByteStream> decompressed(Bytes& file);

}  // namespace lockstep::inline model

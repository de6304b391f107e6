// Tiny data files, built byte by byte.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/model/datasets/data_files.hpp"
#include "sim/model/datasets/formats.hpp"
#include "tests/support/helpers.hpp"

namespace lockstep::test {

inline std::string thrift_varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

inline std::string parquet_with_footer(const std::string& footer) {
  std::string file = "PAR1" + footer;
  for (int shift = 0; shift < 32; shift += 8) file += static_cast<char>(footer.size() >> shift);
  return file + "PAR1";
}

/// A footer that holds nothing but row groups of these sizes.
inline std::string parquet_file(const std::vector<Count>& groups) {
  std::string footer = "\x49\xFC" + thrift_varint(groups.size());
  for (const Count rows : groups) {
    const auto zigzag =
        static_cast<std::uint64_t>(rows) << 1 ^ static_cast<std::uint64_t>(rows >> 63);
    footer += '\x36' + thrift_varint(zigzag) + '\0';
  }
  return parquet_with_footer(footer + '\0');
}

inline Count rows_in(std::string_view name, std::string_view content) {
  MemoryBytes bytes(content);
  return count_rows(bytes, name).rows;
}

inline std::string error_in(std::string_view name, std::string_view content) {
  return input_error([&] { rows_in(name, content); });
}

/// From text in which every character is one byte.
inline std::string utf16(std::string_view text, bool big_endian = false) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char letter : text)
    bytes += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

/// "a=1 b=2", without the first `prefix` bytes of each path.
inline std::string summary(const std::vector<DataFile>& files, std::size_t prefix = 0) {
  std::string text;
  for (const DataFile& file : files) {
    text += (text.empty() ? "" : " ") + file.path.substr(prefix) + "=" + std::to_string(file.rows);
  }
  return text;
}

}  // namespace lockstep::test

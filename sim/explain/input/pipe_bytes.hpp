// The bytes of a pipe, for readers that only go forward.
#pragma once

#include <string>

#include "sim/model/datasets/bytes.hpp"

namespace lockstep::explain {

class PipeBytes final : public Bytes {
 public:
  /// "-" is standard input. Errors leave it to the caller to name the file.
  explicit PipeBytes(const std::string& path);
  ~PipeBytes() override;

  /// It has to read the rest of the pipe into memory. Plain text and gzip never ask.
  Count size() const override;
  /// The offset must not be less than in the call before.
  std::string_view window(Count offset, std::size_t length) override;

 private:
  bool read_more() const;

  int descriptor_;
  Count held_from_ = 0;
  mutable std::string held_;
  mutable bool has_ended_ = false;
};

}  // namespace lockstep::explain

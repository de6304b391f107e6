#include "sim/explain/logs/marker_search.hpp"

#include <cstring>
#include <stdexcept>

namespace lockstep::explain {
namespace {

constexpr std::size_t kSampleBytes = 8;
constexpr std::size_t kSampleStride = MarkerSearch::kShortestMarker - kSampleBytes + 1;
constexpr int kHashBits = 15;

std::uint64_t sample_at(const char* place) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, place, kSampleBytes);
  return bytes;
}

std::size_t hash_of(std::uint64_t bytes) { return bytes * 0x9E3779B97F4A7C15 >> (64 - kHashBits); }

}  // namespace

MarkerSearch::MarkerSearch(const std::vector<std::string_view>& markers)
    : may_match_(std::size_t{1} << kHashBits) {
  for (const std::string_view marker : markers) {
    if (marker.size() < kShortestMarker) throw std::logic_error("a log's marker is too short");
    for (std::size_t offset = 0; offset < kSampleStride; ++offset) {
      samples_.push_back({sample_at(marker.data() + offset), offset, marker});
      may_match_[hash_of(samples_.back().bytes)] = 1;
    }
  }
}

std::size_t MarkerSearch::find(std::string_view text, std::size_t from) const {
  const std::uint8_t* may_match = may_match_.data();
  for (std::size_t at = from; at + kSampleBytes <= text.size(); at += kSampleStride) {
    const std::uint64_t bytes = sample_at(text.data() + at);
    if (may_match[hash_of(bytes)] == 0) [[likely]]
      continue;
    for (const Sample& sample : samples_) {
      if (sample.bytes == bytes && at >= from + sample.offset &&
          text.substr(at - sample.offset).starts_with(sample.marker))
        return at - sample.offset;
    }
  }
  return text.npos;
}

}  // namespace lockstep::explain

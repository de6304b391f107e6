#include "sim/ring/buffer.hpp"

#include <algorithm>
#include <span>

namespace lockstep::ring {

void Buffer::fill(Count elements, Sum sum) {
  if (spans_.empty()) spans_.resize(4);
  before_ = 0;
  after_ = spans_.size() - 1;
  spans_[after_] = {elements, sum};
}

void Buffer::read(RingChunk range, std::vector<Span>& out) const {
  out.clear();
  const auto copy_from = [&](std::span<const Span> side) {
    if (side.empty() || side.back().end <= range.start) return false;
    for (auto span = std::ranges::upper_bound(side, range.start, {}, &Span::end);
         span != side.end(); ++span) {
      out.push_back({std::min(span->end, range.end), span->sum});
      if (span->end >= range.end) return true;
    }
    return false;
  };
  if (!copy_from(std::span(spans_).first(before_))) copy_from(std::span(spans_).subspan(after_));
}

void Buffer::write(RingChunk range, Sum sum, bool adds, Count world_size) {
  split_at(range.start);
  for (Count reached = range.start; reached < range.end;) {
    const Span old = spans_[after_];
    if (old.end <= range.end) ++after_;
    reached = std::min(old.end, range.end);
    append({reached, adds ? add(old.sum, sum, world_size) : sum});
  }
  if (after_ < spans_.size() && spans_[after_].sum == spans_[before_ - 1].sum) --before_;
}

void Buffer::split_at(Count element) {
  while (before_ > 0 && spans_[before_ - 1].end > element) spans_[--after_] = spans_[--before_];
  while (spans_[after_].end <= element) append(spans_[after_++]);
  if (element > (before_ == 0 ? 0 : spans_[before_ - 1].end)) append({element, spans_[after_].sum});
}

void Buffer::append(Span span) {
  if (before_ > 0 && spans_[before_ - 1].sum == span.sum) {
    spans_[before_ - 1].end = span.end;
    return;
  }
  if (before_ == after_) {
    const std::size_t room = spans_.size() / 4;
    spans_.reserve(spans_.size() + room);
    spans_.insert(spans_.begin() + static_cast<std::ptrdiff_t>(before_), room, {});
    after_ += room;
  }
  spans_[before_++] = span;
}

}  // namespace lockstep::ring

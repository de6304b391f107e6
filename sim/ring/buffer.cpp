#include "sim/ring/buffer.hpp"

#include <algorithm>

namespace lockstep::ring {

void Buffer::fill(Count elements, Sum sum) {
  before_.clear();
  after_.assign(1, {elements, sum});
}

void Buffer::read(RingChunk range, std::vector<Span>& out) const {
  out.clear();
  const auto copy_from = [&](auto span, const auto& last) {
    if (span == last || std::prev(last)->end <= range.start) return false;
    span = std::ranges::upper_bound(span, last, range.start, {}, &Span::end);
    for (; span != last; ++span) {
      out.push_back({std::min(span->end, range.end), span->sum});
      if (span->end >= range.end) return true;
    }
    return false;
  };
  if (!copy_from(before_.begin(), before_.end())) copy_from(after_.rbegin(), after_.rend());
}

void Buffer::write(RingChunk range, Sum sum, bool adds, Count world_size) {
  split_at(range.start);
  for (Count reached = range.start; reached < range.end;) {
    const Span old = after_.back();
    if (old.end <= range.end) after_.pop_back();
    reached = std::min(old.end, range.end);
    append({reached, adds ? add(old.sum, sum, world_size) : sum});
  }
  if (!after_.empty() && after_.back().sum == before_.back().sum) before_.pop_back();
}

void Buffer::split_at(Count element) {
  while (!before_.empty() && before_.back().end > element) {
    after_.push_back(before_.back());
    before_.pop_back();
  }
  while (after_.back().end <= element) {
    append(after_.back());
    after_.pop_back();
  }
  if (element > (before_.empty() ? 0 : before_.back().end)) append({element, after_.back().sum});
}

void Buffer::append(Span span) {
  if (!before_.empty() && before_.back().sum == span.sum) {
    before_.back().end = span.end;
  } else {
    before_.push_back(span);
  }
}

}  // namespace lockstep::ring

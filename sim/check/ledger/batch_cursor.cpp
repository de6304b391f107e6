#include "sim/check/ledger/batch_cursor.hpp"

#include <iterator>

#include "sim/base/choices.hpp"

namespace lockstep::check {

/// Without a list, the runs are the full batches before each short one, that one, and the rest.
bool BatchCursor::begin_run() {
  const BatchPattern& pattern = plan_->pattern;
  const BatchSizes& listed = plan_->listed;
  const Count runs = listed.empty() ? 2 * pattern.short_batches + 1 : std::ssize(listed);
  for (; alike_left_ == 0 && runs_begun_ < runs; ++runs_begun_) {
    const Count full =
        runs_begun_ + 1 < runs
            ? pattern.full_before_short
            : pattern.full_batches - pattern.short_batches * pattern.full_before_short;
    const BatchRun run = !listed.empty()        ? listed[runs_begun_]
                         : runs_begun_ % 2 == 0 ? BatchRun{rules_->batch_size, full}
                                                : BatchRun{pattern.short_rows, 1};
    alike_rows_ = run.size;
    alike_left_ = run.count;
  }
  return alike_left_ > 0;
}

BatchCursor::Piece BatchCursor::read() {
  if (rules_->depends_on_data) return read_by_data();
  if (alike_left_ == 0 && !begin_run()) return {};
  --alike_left_;
  position_ += alike_rows_;
  return {position_ - alike_rows_, position_, alike_rows_};
}

/// A batch ends when it is full, or before the row that would take it over the cost limit.
BatchCursor::Piece BatchCursor::read_by_data() {
  if (ended_) return {};
  const BatchRules& rules = *rules_;
  const Count from = position_;
  Count rows = 0;
  Count cost = 0;
  for (; position_ < plan_->positions && rows < rules.batch_size; ++position_) {
    rules.budget->spend(1);
    SeededChoices row(plan_->key, position_);
    constexpr Count kScale = Count{1} << 53;
    if (static_cast<double>(row.up_to(kScale - 1)) >= rules.keep_rate * kScale) continue;
    cost += row.between(rules.least_cost, rules.most_cost);
    if (rules.cost_limit > 0 && cost > rules.cost_limit && rows > 0) return {from, position_, rows};
    ++rows;
  }
  if (rows > 0 && rows >= rules.drop_under) return {from, position_, rows};
  // A dropped last batch loses only the rows that the filter kept.
  position_ -= rows;
  ended_ = true;
  return {};
}

Count BatchCursor::next_unlike() {
  if (rules_->shuffle_buffer <= 1) return read().rows;
  const auto fill = [this] {
    for (Piece piece;
         std::ssize(buffer_) < rules_->shuffle_buffer && (piece = read()).rows != kNoBatch;)
      buffer_.push_back(piece);
  };
  fill();
  if (buffer_.empty()) return kNoBatch;
  rules_->budget->spend(1);
  SeededChoices shuffle(~plan_->key + buffer_.size(), position_);
  std::swap(buffer_[shuffle.up_to(std::ssize(buffer_) - 1)], buffer_.back());
  const Count rows = buffer_.back().rows;
  buffer_.pop_back();
  fill();
  return rows;
}

void BatchCursor::skip(Count batches) {
  if (rules_->needs_replay()) {
    while (batches-- > 0 && next() != kNoBatch) continue;
    return;
  }
  while (batches > 0 && begin_run()) {
    const Count skipped = std::min(batches, alike_left_);
    position_ += skipped * alike_rows_;
    alike_left_ -= skipped;
    batches -= skipped;
  }
}

void BatchCursor::pass_filtered_end() {
  if (!rules_->depends_on_data) return;
  if (BatchCursor ahead = *this; ahead.next() == kNoBatch) *this = ahead;
}

std::vector<BatchCursor::Piece> BatchCursor::delivered() const {
  std::vector<Piece> held = buffer_;
  std::ranges::sort(held, {}, &Piece::from);
  held.push_back({position_, position_});
  std::vector<Piece> ranges;
  Count from = 0;
  for (const Piece& hole : held) {
    if (from < hole.from) ranges.push_back({from, hole.from});
    from = std::max(from, hole.to);
  }
  return ranges;
}

}  // namespace lockstep::check

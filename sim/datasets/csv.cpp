#include "sim/datasets/csv.hpp"

#include <algorithm>
#include <bit>

#include "sim/datasets/byte_masks.hpp"
#include "sim/datasets/table_reader.hpp"
#include "sim/support/error.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

/// Each bit becomes the parity of those up to it: from quotes to the spans that they enclose.
Mask running_parity(Mask bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// What one block leaves to the next.
struct Carry {
  Mask in_quotes = 0;  ///< All ones, or none.
  Mask may_open = 1;   ///< The last byte ended a field or closed a quote.
  Mask line_is_blank = 1;

  /// The bytes inside quotes, given the bytes that would end a field outside them.
  Mask quoted(Mask quotes, Mask field_ends) {
    Mask inside = in_quotes;
    while (quotes != 0) {
      inside = running_parity(quotes) ^ in_quotes;
      const Mask stray = quotes & inside & ~((field_ends | quotes) << 1 | may_open);
      if (stray == 0) break;
      // The first is plain text, as in `5" disk`, and that changes the meaning of the rest.
      quotes ^= stray & -stray;
      inside = in_quotes;
    }
    in_quotes = -(inside >> 63);
    may_open = (field_ends | quotes) >> 63;
    return inside;
  }

  /// The first byte of each line that is not blank. Adding a bit to a run of ones carries it to
  /// the run's end, which steps over leading spaces.
  Mask row_starts(Mask breaks, Mask spaces) {
    const Mask stepped = (breaks << 1 | line_is_blank) + spaces;
    line_is_blank = breaks >> 63 | (stepped < spaces ? 1 : 0);
    return stepped & ~spaces & ~breaks;
  }
};

class Rows {
 public:
  explicit Rows(char separator) : separator_(separator) {}

  void add(std::string_view text) {
    while (!text.empty()) {
      std::size_t used = std::min(text.size() / kMaskBytes, kMaxMasks) * kMaskBytes;
      if (partial_block_.empty() && used > 0) {
        add_blocks(text.substr(0, used));
      } else {
        used = std::min(text.size(), kMaskBytes - partial_block_.size());
        partial_block_ += text.substr(0, used);
        if (partial_block_.size() == kMaskBytes) {
          add_blocks(partial_block_);
          partial_block_.clear();
        }
      }
      text.remove_prefix(used);
    }
  }

  Count finish() {
    add(std::string(kMaskBytes - partial_block_.size(), ' '));
    if (carry_.in_quotes != 0) {
      bad_input("the file is truncated or damaged: a quote in row {} is never closed", rows_ - 1);
    }
    if (carry_.line_is_blank == 0 && rows_ > 1 && last_row_separators_ < header_separators_) {
      bad_input(
          "the file looks truncated: its last row has {} of {} fields and no line break; add one "
          "if the row is whole",
          last_row_separators_ + 1, header_separators_ + 1);
    }
    return std::max<Count>(rows_ - 1, 0);
  }

 private:
  void add_blocks(std::string_view text) {
    if (text.find(std::string_view("\0\0", 2)) != text.npos) {
      bad_input("the file is damaged or is not text: it holds a run of zero bytes");
    }
    const std::size_t blocks = text.size() / kMaskBytes;
    mark(text, '\n', line_feeds_);
    mark(text, '\r', returns_);
    mark(text, '"', quotes_);
    mark(text, ' ', spaces_);
    mark(text, separator_, separators_);
    Carry carry = carry_;
    for (std::size_t i = 0; i < blocks; ++i) {
      const Mask breaks = line_feeds_[i] | returns_[i];
      const Mask outside = ~carry.quoted(quotes_[i], breaks | separators_[i]);
      separators_[i] &= outside;
      starts_[i] = carry.row_starts(breaks & outside, spaces_[i]);
    }
    carry_ = carry;
    measure_header(blocks);
    measure_last_row(blocks);
    rows_ += count_marks(starts_, blocks);
  }

  void measure_header(std::size_t blocks) {
    Count begun = rows_;
    for (std::size_t i = 0; i < blocks && begun < 2; ++i) {
      const Mask later_rows = begun == 0 ? starts_[i] & (starts_[i] - 1) : starts_[i];
      header_separators_ += std::popcount(separators_[i] & (later_rows - 1) & ~later_rows);
      begun += std::popcount(starts_[i]);
    }
  }

  void measure_last_row(std::size_t blocks) {
    Count separators = 0;
    for (std::size_t i = blocks; i-- > 0;) {
      if (starts_[i] != 0) {
        last_row_separators_ =
            separators + std::popcount(separators_[i] & -std::bit_floor(starts_[i]));
        return;
      }
      separators += std::popcount(separators_[i]);
    }
    last_row_separators_ += separators;
  }

  char separator_;
  Carry carry_;
  Count rows_ = 0;  ///< With the header.
  Count header_separators_ = 0;
  Count last_row_separators_ = 0;
  std::string partial_block_;
  Masks line_feeds_, returns_, quotes_, spaces_, separators_, starts_;
};

/// The commonest separator outside quotes on the first line.
char header_separator(std::string_view head, char usual) {
  if (usual == '\t' && head.find(usual) != head.npos) return usual;
  std::array<int, 256> seen{};
  bool in_quotes = false;
  head.remove_prefix(std::min(head.find_first_not_of(" \r\n"), head.size()));
  for (const char letter : head) {
    if (letter == '"') in_quotes = !in_quotes;
    if (in_quotes) continue;
    if (letter == '\n' || letter == '\r') break;
    ++seen[static_cast<unsigned char>(letter)];
  }
  const auto times = [&](char letter) { return seen[static_cast<unsigned char>(letter)]; };
  return std::ranges::max({usual, '\t', ';', ',', '|'}, {}, times);
}

/// Whether a loader skips a title, counts it or fails on it depends on its settings.
void refuse_title(std::string_view head, char separator) {
  constexpr int kRowsSampled = 16;
  TableReader reader(head, separator);
  TableRow first;
  while (first.cells.empty() && reader.next(first)) {
  }
  if (first.cells.size() != 1) return;
  int wide_lead = 0;
  TableRow row;
  for (int i = 0; i < kRowsSampled && reader.next(row); ++i) {
    if (!row.cells.empty()) wide_lead += row.cells.size() > 1 ? 1 : -1;
  }
  if (wide_lead <= 0) return;
  bad_input("line {}, {}, has one field where the rows have several; remove it if it is a title",
            first.line, in_quotes(first.cells[0]));
}

}  // namespace

Count csv_rows(ByteStream& text, char usual) {
  const std::string_view head = text.peek();
  if (head.starts_with("PK\x03\x04")) bad_input("this is a zip file or a workbook, not text");
  // Excel's own first line, which names the separator.
  const bool is_declared =
      head.starts_with("sep=") && head.size() > 5 && (head[5] == '\r' || head[5] == '\n');
  const char separator = is_declared ? head[4] : header_separator(head, usual);
  if (is_declared) text.drop(5);
  refuse_title(text.peek(), separator);
  Rows rows(separator);
  while (!text.peek().empty()) rows.add(text.read());
  return rows.finish();
}

}  // namespace lockstep

#include "sim/model/datasets/webdataset.hpp"

#include <archive_entry.h>

#include <set>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/archive_reader.hpp"

namespace lockstep::inline model {
namespace {

constexpr Count kBlockBytes = 512;
/// No tar program pads with more zeros than this. More mean a preallocated, unfinished download.
constexpr Count kMaxPadding = Count{4} << 20;

/// Tracks where the trailing zeros begin, to detect truncation. libarchive accepts a file that
/// stops between two members, and takes a zeroed header for the end.
class EndWatcher final : public ByteStream {
 public:
  explicit EndWatcher(ByteStream& source) : source_(source) {}

  void check_end(Count members_end) {
    while (content_end_ <= members_end && !read().empty()) {
      if (offset_ - members_end > kMaxPadding) {
        bad_input("the tar file is truncated: from byte {} on it holds only zeros", members_end);
      }
    }
    if (content_end_ > members_end) {
      bad_input("the tar file is damaged: data follows its end marker at byte {}", members_end);
    }
    if (offset_ - members_end < 2 * kBlockBytes || offset_ % kBlockBytes != 0) {
      bad_input("the tar file is truncated: its end marker is missing or cut");
    }
  }

 private:
  std::string_view next_piece() override {
    const std::string_view piece = source_.read();
    if (const std::size_t last = piece.find_last_not_of('\0'); last != piece.npos) {
      content_end_ = offset_ + static_cast<Count>(last) + 1;
    }
    offset_ += static_cast<Count>(piece.size());
    return piece;
  }

  Count seek_ahead(Count length) override {
    const Count skipped = source_.skip(length);
    offset_ += skipped;
    return skipped;
  }

  ByteStream& source_;
  Count offset_ = 0;
  Count content_end_ = 0;
};

bool is_metadata(std::string_view name) {
  const std::string_view top = name.substr(0, name.find('/'));
  return top.size() >= 4 && top.starts_with("__") && top.ends_with("__");
}

/// Returns the path up to the base name's first dot, or nothing if the member is in no sample.
std::string_view sample_key(std::string_view name) {
  const std::size_t last_part = name.rfind('/') + 1;
  const std::size_t dot = name.find('.', last_part);
  if (dot == name.npos || dot == 0) return {};
  if (dot == last_part) {
    // WebDataset gives a hidden file its folder as a key, unless the folder's name has a dot.
    const std::string_view folder = name.substr(0, dot - 1);
    if (folder.find('.', folder.rfind('/') + 1) != folder.npos) return {};
  }
  return name.substr(0, dot);
}

class Samples final : public RowScanner {
 public:
  explicit Samples(ByteStream& tar) : watcher_(tar), reader_(watcher_, "tar file") {
    archive_read_support_format_tar(reader_.get());
    reader_.open();
  }

  bool advance() override {
    archive_entry* member = reader_.next_entry();
    if (member == nullptr) {
      watcher_.check_end(archive_read_header_position(reader_.get()));
      end_sample();
    } else if (archive_entry_filetype(member) == AE_IFREG &&
               archive_entry_hardlink(member) == nullptr) {
      add(member);
    }
    return member != nullptr;
  }

 private:
  static constexpr std::size_t kMostFieldsKept = 1024;

  void add(archive_entry* member) {
    if (archive_entry_pathname(member) == nullptr)
      bad_input("the tar file is damaged: a member has no readable name");
    const std::string_view name = archive_entry_pathname(member);
    const std::string_view key = sample_key(name);
    if (key.empty() || is_metadata(name)) return;
    if (key != key_) {
      end_sample();
      key_ = key;
      ++rows;
      if (kept != nullptr) sample_.emplace_back("__key__", key);
    }
    std::string extension = lowercase(name.substr(key.size() + 1));
    if (kept != nullptr) sample_.emplace_back(extension, content_of(member));
    if (extensions_.size() < kMostFieldsKept && !extensions_.insert(std::move(extension)).second)
      bad_input("the member {} is in its sample twice, which WebDataset refuses", in_quotes(name));
  }

  /// A damaged header may claim any size, so the content grows as it is read.
  std::string content_of(archive_entry* member) {
    constexpr Count kMostAtOnce = Count{16} << 20;
    std::string bytes;
    for (Count left = archive_entry_size(member); left > 0;) {
      const Count length = std::min(left, kMostAtOnce);
      bytes.resize(bytes.size() + length);
      if (archive_read_data(reader_.get(), bytes.data() + bytes.size() - length, length) != length)
        reader_.fail();
      left -= length;
    }
    return bytes;
  }

  void end_sample() {
    if (!sample_.empty()) kept->push_back(std::exchange(sample_, {}));
    extensions_.clear();
  }

  EndWatcher watcher_;
  ArchiveReader reader_;
  std::string key_;
  std::set<std::string> extensions_;
  RowFields sample_;
};

}  // namespace

bool starts_like_tar(std::string_view head) {
  constexpr std::size_t kMagicAt = 257;
  if (head.size() < kBlockBytes) return false;
  // The magic must include a zero byte, so that text with "mustard" at this offset does not match.
  const std::string_view magic = head.substr(kMagicAt, 8);
  return magic.starts_with("ustar") && magic.find('\0') != magic.npos;
}

std::unique_ptr<RowScanner> scan_webdataset(ByteStream& tar) {
  if (tar.peek().empty()) bad_input("the file is empty; even a tar with no members is not");
  return std::make_unique<Samples>(tar);
}

}  // namespace lockstep::inline model

#include "sim/explain/input/file_reader.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text_file.hpp"
#include "sim/explain/dumps/dump.hpp"
#include "sim/explain/input/pipe_bytes.hpp"
#include "sim/explain/logs/log_reader.hpp"
#include "sim/model/datasets/compression.hpp"

namespace lockstep::explain {
namespace {

/// A log that was emptied while its job wrote on begins with zero bytes.
bool is_binary(std::string_view head) {
  constexpr std::size_t kBytesLookedAt = 256;
  const std::size_t start = std::min(head.find_first_not_of('\0'), head.size());
  return head.substr(start, kBytesLookedAt).find('\0') != head.npos;
}

/// An earlier report quotes lines of the logs beside it.
bool is_own_report(std::string_view head) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {"{\"schema\":", "UNSAFE: ", "UNKNOWN: ", "SAFE: ", "name,passed,verdict,", "<?xml "});
  return std::ranges::any_of(kStarts, [&](auto start) { return head.starts_with(start); });
}

/// What comes before any damage still counts.
std::vector<Evidence> read_log(ByteStream& text, InputFile& file, Count index) {
  LogReader reader(index);
  try {
    for (auto piece = text.read(); !piece.empty(); piece = text.read()) reader.read(piece);
  } catch (const InputError& error) {
    file.problem = error.what();
  }
  std::vector<Evidence> attempts = std::move(reader).finish();
  if (!file.problem.empty()) attempts.back().files_missing_lines.insert(index);
  return attempts;
}

}  // namespace

std::vector<Evidence> FileReader::read(InputFile& file, Count index) {
  try {
    std::error_code unreadable;
    if (file.path == "-" || (file.was_named && std::filesystem::is_other(file.path, unreadable))) {
      require_not_output(file.path == "-" ? "/dev/stdin" : file.path);
      PipeBytes bytes(file.path);
      return read(file, index, bytes);
    }
    if (std::filesystem::is_other(file.path, unreadable)) return {};
    if (file.was_named) require_not_output(file.path);
    FileBytes bytes(file.path);
    return read(file, index, bytes);
  } catch (const InputError& error) {
    file.problem = error.what();
    return {};
  }
}

std::vector<Evidence> FileReader::read(InputFile& file, Count index, Bytes& bytes) {
  PlainStream plain(bytes);
  const std::unique_ptr<ByteStream> unpacked = decompressed(bytes);
  ByteStream& source = unpacked ? *unpacked : plain;
  // A decoder refuses zero bytes, which logs on network disks often have. Only UTF-16 needs one.
  TextStream decoded(source);
  const bool is_utf16 =
      source.peek().starts_with("\xFF\xFE") || source.peek().starts_with("\xFE\xFF");
  ByteStream& stream = is_utf16 ? decoded : source;
  const std::string_view head = stream.peek();
  if (head.empty() || (!file.was_named && is_own_report(head))) return {};
  require_not_output(file.path);
  if (!looks_like_dump(head)) {
    if (is_binary(head) && file.was_named)
      bad_input("it is neither text nor a dump. If it is an archive, unpack it first");
    if (is_binary(head)) return {};
    const bool quotes_dump = has_keys_of_dump(head);
    std::vector<Evidence> attempts = read_log(stream, file, index);
    if (quotes_dump && !attempts.back().shows_failure())
      bad_input("it has other text before a dump's JSON. Save the JSON alone");
    file.kind = InputFile::Kind::log;
    return attempts;
  }
  const auto rank = rank_in_name(file.path);
  if (!rank) bad_input("only its name can tell a dump's rank, as `nccl_trace_rank_3` does");
  dump_.clear();
  while (!stream.peek().empty()) {
    dump_ += stream.read();
    if (dump_.size() > kMaxFileBytes) Tree::refuse_bytes();
  }
  std::vector<Evidence> attempts;
  attempts.push_back(read_dump(dump_, *rank, index, tree_));
  file.kind = InputFile::Kind::dump;
  return attempts;
}

}  // namespace lockstep::explain

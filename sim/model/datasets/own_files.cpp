#include "sim/model/datasets/own_files.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/base/error.hpp"
#include "sim/base/names.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_decoder.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/manifest.hpp"

namespace lockstep::inline model {
namespace {

constexpr auto kReportStarts = names(R"({"schema":1,"verdict":")", R"({"schema":1,"error":")",
                                     R"({"schema":1,"interrupted":true)", R"({"lockstep_state":)",
                                     R"({"traceEvents":[)", "name,passed,verdict,errors,summary\n");
constexpr std::string_view kSweepColumns = ",unread,repeated,fewest_steps,most_steps,reason";

/// A data file may also have the columns `name` and `rows`, but its names are not data files.
bool lists_data_files(std::string_view head, const std::string& path, const Store& store) {
  if (!head.starts_with("name,rows")) return false;
  const std::string first =
      parse_manifest(head.substr(0, head.rfind('\n')), path).files.front().path;
  const std::string beside = std::filesystem::path(path).replace_filename(last_name(first));
  return format_by_name(first) != DataFormat::unknown || store.kind(beside) == PathKind::file;
}

}  // namespace

OwnFile own_file_kind(const std::string& path, const Store& store) try {
  if (!is_text(format_by_name(path))) return OwnFile::none;
  constexpr std::size_t kHeadBytes = 4096;
  const std::unique_ptr<Bytes> file = store.open(path);
  TextDecoder decoder;
  const std::string_view head = decoder.decode(file->window(0, kHeadBytes));
  if (head.starts_with(R"({"schema":1,"files":[{"path":)") || lists_data_files(head, path, store))
    return OwnFile::manifest;
  if (head.starts_with(kInterruptedMark)) return OwnFile::manifest;
  if (head.starts_with(R"({"tokens":{"version":)")) return OwnFile::manifest;  // That of a Packed.
  const auto begins = [&](std::string_view start) { return head.starts_with(start); };
  const bool is_sweep = head.substr(0, head.find('\n')).find(kSweepColumns) != head.npos;
  return is_sweep || std::ranges::any_of(kReportStarts, begins) ? OwnFile::report : OwnFile::none;
} catch (const InputError&) {
  return OwnFile::none;  // count_rows reports the error later.
}

}  // namespace lockstep::inline model

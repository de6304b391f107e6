#include "sim/datasets/own_files.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/datasets/folders.hpp"
#include "sim/datasets/formats.hpp"
#include "sim/datasets/manifest.hpp"
#include "sim/support/error.hpp"
#include "sim/support/names.hpp"
#include "sim/support/text.hpp"

namespace lockstep {
namespace {

constexpr auto kReportStarts = names(R"({"schema":1,"verdict":")", R"({"schema":1,"error":")",
                                     R"({"traceEvents":[)", "name,passed,verdict,errors,summary\n");
constexpr std::string_view kSweepHeaderEnd = ",unread,repeated,fewest_steps,most_steps,reason";

/// Data may have the columns `name` and `rows` too, but its names are not those of data files.
bool lists_data_files(std::string_view head, const std::string& path) {
  if (!head.starts_with("name,rows")) return false;
  const std::string first = parse_manifest(head.substr(0, head.rfind('\n')), path).front().path;
  const std::string beside = std::filesystem::path(path).replace_filename(last_name(first));
  return format_by_name(first) != DataFormat::unknown || path_kind(beside) == PathKind::file;
}

}  // namespace

OwnFile own_file_kind(const std::string& path) try {
  if (!is_text(format_by_name(path))) return OwnFile::none;
  constexpr std::size_t kHeadBytes = 4096;
  FileBytes file(path);
  std::string_view head = file.window(0, kHeadBytes);
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  if (head.starts_with(R"({"schema":1,"files":[{"path":)") || lists_data_files(head, path))
    return OwnFile::manifest;
  const auto begins = [&](std::string_view start) { return head.starts_with(start); };
  const bool is_sweep = head.substr(0, head.find('\n')).ends_with(kSweepHeaderEnd);
  return is_sweep || std::ranges::any_of(kReportStarts, begins) ? OwnFile::report : OwnFile::none;
} catch (const InputError&) {
  return OwnFile::none;  // Whoever counts the file says what is wrong with it.
}

}  // namespace lockstep

#include "sim/model/scenario/documents.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iterator>

#include "sim/base/error.hpp"
#include "sim/base/json.hpp"
#include "sim/base/output_guard.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_decoder.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/toml.hpp"
#include "sim/model/datasets/formats.hpp"
#include "sim/model/datasets/sidecars.hpp"

namespace lockstep::inline model {
namespace {

namespace fs = std::filesystem;

enum class Format { toml, json, lines, unknown };

Format format_of(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".toml") return Format::toml;
  if (extension == ".json") return Format::json;
  return extension == ".jsonl" || extension == ".ndjson" ? Format::lines : Format::unknown;
}

/// Passes each document of one file to a visitor.
class Reader {
 public:
  Reader(const std::string& path, const DocumentVisitor& visit)
      : file_(path == "-" ? "<stdin>" : printable(path)),
        folder_(fs::path(path).parent_path()),
        visit_(visit) {}

  void read(std::string_view text, Format format) {
    if (format == Format::unknown) {  // A pipe has no extension.
      format = trimmed(text).starts_with('{') ? Format::json : Format::toml;
    }
    if (trimmed(text).empty()) return;
    if (format == Format::toml) return emit(0, [&] { return parse_toml(text, file_); });
    // lockstep's JSON results have one object per line, even in a file named .json.
    if (format == Format::json && !is_json_lines(text)) return read_json(text);
    while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      read_line(line);
      text.remove_prefix(std::min(text.size(), line.size() + 1));
    }
  }

  /// Visits each line as soon as it arrives.
  void read_standard_input() {
    TextDecoder decoder;
    std::array<char, 1 << 16> block;
    std::string line;
    for (ssize_t size = 1; size > 0;) {
      size = ::read(STDIN_FILENO, block.data(), block.size());
      std::string_view text;
      try {
        if (size < 0) bad_input("{}", std::strerror(errno));
        if (line.size() > kMaxFileBytes) bad_input("a line is over the limit of 256 MiB");
        text = decoder.decode({block.data(), static_cast<std::size_t>(size)});
      } catch (const InputError& error) {
        return fail(fmt::format("{}: {}", file_, error.what()));
      }
      for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
        read_line(std::exchange(line, {}).append(text.substr(0, end)));
      line += text;
    }
    read_line(line);
  }

  void read_file(const std::string& path) {
    std::string text;
    try {
      std::error_code missing;
      if (format_of(path) == Format::unknown && fs::path(path).has_extension() &&
          fs::is_regular_file(path, missing)) {
        bad_input("{}: a scenario file ends in .toml, .json or .jsonl; data goes after --data",
                  file_);
      }
      text = read_text_file(path);
    } catch (const InputError& error) {
      return fail(error.what());
    }
    read(text, format_of(path));
  }

  /// Reports an empty file, because a gate that checks nothing would otherwise pass.
  void require_some() {
    if (!any_) fail(fmt::format("{}: it holds no scenario", file_));
  }

 private:
  void read_json(std::string_view text) {
    Value whole;
    try {
      whole = parse_json(text, file_);
    } catch (const InputError& error) {
      return fail(error.what());
    }
    if (whole.as_array() == nullptr) return emit(0, [&] { return std::move(whole); });
    for (Value& item : whole.take_array()) {
      const Object* object = item.as_object();
      const Count line = object != nullptr && !object->empty() ? object->front().line : 1;
      emit(line, [&] { return std::move(item); });
    }
  }

  void read_line(std::string_view line) {
    ++line_;
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Joined files have several BOMs.
    if (!trimmed(line).empty()) emit(line_, [&] { return parse_json(line, file_, line_); });
  }

  template <class Parse>
  void emit(Count line, Parse parse) {
    Document document{file_, folder_, line};
    try {
      document.value = parse();
    } catch (const InputError& error) {
      document.error = error.what();
    }
    any_ = true;
    visit_(document);
  }

  void fail(const std::string& message) {
    emit(0, [&]() -> Value { throw InputError(message); });
  }

  std::string file_;
  std::string folder_;
  const DocumentVisitor& visit_;
  Count line_ = 0;
  bool any_ = false;
};

}  // namespace

std::string Document::place() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

Origin Document::origin() const {
  Origin origin{file, line};
  for (const Value* table : {&value, value.find("scenario")}) {
    if (table == nullptr || table->as_object() == nullptr) continue;
    for (const Member& member : *table->as_object()) origin.key_lines[member.name] = member.line;
  }
  return origin;
}

void for_each_document(const std::string& path, const DocumentVisitor& visit) {
  Reader reader(path, visit);
  if (path == "-") {
    require_not_output("/dev/stdin");
    reader.read_standard_input();
  } else {
    reader.read_file(path);
  }
  reader.require_some();
}

void for_each_document(std::string_view text, const std::string& path,
                       const DocumentVisitor& visit) {
  Reader reader(path, visit);
  reader.read(text, format_of(path));
  reader.require_some();
}

Listing scenario_files_under(const std::string& folder) {
  Listing found = files_under(local_store(), folder,
                              [](std::string_view name) { return name.starts_with('.'); });
  for (const std::string& path : found.files) {
    std::error_code error;
    if (!fs::exists(path, error)) bad_input("{}: the link leads nowhere", printable(path));
    if (format_of(path) != Format::unknown && !fs::is_regular_file(path))
      bad_input("{}: not a regular file, so reading it might never end", printable(path));
  }
  pass_over(found, [](const std::string& path) { return format_of(path) == Format::unknown; });
  std::erase_if(found.passed_over, [](const std::string& path) {
    return format_of(path) == Format::unknown && format_by_name(path) != DataFormat::unknown;
  });
  return found;
}

Listing scenario_files(const std::vector<std::string>& paths) {
  Listing all;
  for (const std::string& path : paths) {
    const bool is_folder = !path.empty() && path_kind(path) == PathKind::folder;
    Listing found = is_folder ? scenario_files_under(path) : Listing{.files = {path}};
    if (found.files.empty()) {
      bad_input("{}: the folder holds no .toml, .json or .jsonl file{}", printable(path),
                found.passed_over.empty()
                    ? ""
                    : "; " + printable(found.passed_over.back()) + " is not read");
    }
    std::ranges::move(found.files, std::back_inserter(all.files));
    std::ranges::move(found.passed_over, std::back_inserter(all.passed_over));
  }
  return all;
}

}  // namespace lockstep::inline model

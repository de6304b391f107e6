#include "reports/formats/github.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "reports/html/markup.hpp"
#include "reports/messages/escapes.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"

namespace lockstep::reports {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestMessage = 4000;
constexpr std::size_t kLongestPart = 450'000;

/// A line break would begin another command, and `:` or `,` would end a property.
std::string escaped(std::string_view text, std::string_view special = "%\r\n") {
  std::string safe;
  for (const char letter : text)
    safe += special.find(letter) == special.npos ? std::string(1, letter)
                                                 : fmt::format("%{:02X}", int{letter});
  return safe;
}

std::string property(std::string_view text) { return escaped(text, "%\r\n:,"); }

/// GitHub knows a file by its path from the root of the checkout.
std::string path_in_checkout(const std::string& file) {
  const char* checkout = std::getenv("GITHUB_WORKSPACE");
  std::error_code unreadable;
  return fs::proximate(file, checkout != nullptr ? checkout : ".", unreadable);
}

Count line_of(std::vector<std::string> keys, const Origin& origin) {
  keys.insert(keys.end(), {"command", "strategy", "elements"});
  for (const std::string& key : keys) {
    if (const auto found = origin.key_lines.find(key); found != origin.key_lines.end())
      return found->second;
  }
  return origin.line;
}

/// An error about a file begins "FILE:LINE: " if it knows the line.
Count line_in_error(std::string_view error, const Origin& origin) {
  Count line = origin.line;
  if (error.starts_with(origin.file + ':'))
    std::from_chars(error.data() + origin.file.size() + 1, error.data() + error.size(), line);
  return line;
}

std::string workflow_command(const Annotation& note, const Origin& origin) {
  const std::string& file = note.file.empty() ? origin.file : note.file;
  std::string place;
  if (std::error_code missing; fs::is_regular_file(file, missing)) {
    place = fmt::format("file={},line={},", property(path_in_checkout(file)),
                        std::max<Count>(note.line > 0 ? note.line : line_of(note.keys, origin), 1));
  }
  return fmt::format("::{} {}title={}::{}\n", name_of(note.severity), place,
                     property("lockstep: " + note.title),
                     escaped(shortened(trimmed(note.message), kLongestMessage)));
}

bool has_passed(const Case& test) { return test.status == Case::Status::passed; }

std::string cell(std::string_view text) { return markup_text(shortened(printable(text), 300)); }

}  // namespace

std::string github_annotations(const Case& test) {
  std::vector<Annotation> notes = test.annotations;
  const auto is_error = [](const Annotation& note) { return note.severity == Severity::error; };
  if (has_passed(test)) {
    std::erase_if(notes, is_error);
  } else if (test.status == Case::Status::bad_input) {
    notes = {{.title = "bad input",
              .message = test.summary,
              .line = std::max<Count>(line_in_error(test.summary, test.origin), 1)}};
  } else if (std::ranges::none_of(notes, is_error)) {
    notes.push_back({.title = test.summary,
                     .message = test.details.empty() ? test.summary : test.details,
                     .keys = {"vary", "every_row_count", "every_restart", "min_rows", "expect"}});
  }
  std::string lines;
  for (const Annotation& note : notes) lines += workflow_command(note, test.origin);
  return lines;
}

// Within HTML blocks Markdown is not read, so escaping for HTML keeps the user's text as text.
std::string github_summary(std::string_view headline, std::vector<Case> cases) {
  std::ranges::stable_sort(cases, {}, has_passed);
  std::string rows;
  std::string failures;
  Count left_out = 0;
  for (const Case& test : cases) {
    if (rows.size() > kLongestPart) {
      ++left_out;
      continue;
    }
    rows +=
        fmt::format("<tr><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                    has_passed(test) ? "pass" : "<b>FAIL</b>", cell(test.name), cell(test.summary));
    if (has_passed(test) || failures.size() > kLongestPart) continue;
    failures += fmt::format("\n<h3>{}</h3>\n\n<pre>\n{}</pre>\n", cell(test.name),
                            markup_text(shortened(test.details, 5 * kLongestMessage)));
  }
  return fmt::format("## lockstep gate: {}\n\n<table>\n{}</table>\n{}{}", headline, rows, failures,
                     left_out > 0 ? fmt::format("\nLeft out: {}.\n", counted(left_out, "case"))
                     : failures.size() > kLongestPart ? "\nLater failures are left out.\n"
                                                      : "");
}

}  // namespace lockstep::reports

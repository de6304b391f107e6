#include "reports/verbs/count_report.hpp"

#include "reports/html/parts.hpp"
#include "reports/messages/assumptions.hpp"
#include "reports/messages/escapes.hpp"
#include "reports/messages/words.hpp"
#include "sim/base/text.hpp"
#include "sim/model/datasets/manifest.hpp"
#include "sim/model/datasets/manifest_columns.hpp"

namespace lockstep::reports {
namespace {

bool has_entries(const std::vector<DataFile>& files) {
  return !files.empty() && files.back().entry > 0;
}

std::string manifest_csv(const std::vector<DataFile>& files) {
  const bool any_begins_empty = std::ranges::any_of(files, &DataFile::begins_empty);
  std::string text = fmt::format("name,rows{}{}\n", has_entries(files) ? ",entry" : "",
                                 any_begins_empty ? ",begins_empty" : "");
  for (const DataFile& file : files) {
    // A file named "total" gets a "./", or the manifest reader would take its line for a sum.
    std::vector<std::string> cells{is_total(file.path) ? "./" + file.path : file.path,
                                   std::to_string(file.rows)};
    if (has_entries(files)) cells.push_back(std::to_string(file.entry));
    if (any_begins_empty) cells.emplace_back(file.begins_empty ? "1" : "0");
    text += csv_line(cells);
  }
  return text;
}

Markup files_html(const std::vector<DataFile>& files) {
  constexpr std::size_t kMostListed = 1000;
  Count total = 0;
  std::vector<std::vector<Markup>> rows;
  for (const DataFile& file : files) {
    total = saturating_add(total, file.rows);
    if (rows.size() < kMostListed)
      rows.push_back(
          {markup("<code>{}</code>", shortened(file.path, 300)), markup("{}", number(file.rows))});
  }
  const auto [smallest, largest] = std::ranges::minmax_element(files, {}, &DataFile::rows);
  return banner(Verdict::unknown,
                counted(total, "row") + " in " + counted(std::ssize(files), "file")) +
         tiles({{number(smallest->rows), "rows in the smallest"},
                {number(largest->rows), "rows in the largest"}}) +
         section(rows.size() < files.size() ? "The first " + counted(std::ssize(rows), "file")
                                            : "Files",
                 table_html({"file", "rows"}, rows));
}

void write_files(JsonWriter& json, const std::vector<DataFile>& files) {
  json.key("files").array(files, [&](const DataFile& file) {
    json.object([&] {
      json.field("path", file.path);
      json.field("rows", file.rows);
      if (has_entries(files)) json.field("entry", static_cast<Count>(file.entry));
      if (file.begins_empty) json.field("begins_empty", Count{1});
    });
  });
}

}  // namespace

Report count_report(const Dataset& data) {
  const auto mark = [&] {
    return fmt::format("{}: {} of {} not counted\n", kInterruptedMark, number(data.uncounted),
                       counted(data.uncounted + std::ssize(data.files), "file"));
  };
  const auto csv = [&data, mark] {
    return (data.uncounted > 0 ? mark() : "") + manifest_csv(data.files);
  };
  return {.text = csv,
          .json =
              [&](JsonWriter& json) {
                if (data.uncounted > 0) json.field("interrupted", true);
                write_files(json, data.files);
                if (!data.passed_over.empty()) json.field("passed_over", data.passed_over);
              },
          .html =
              [&data, mark] {
                if (data.uncounted > 0)
                  return banner(Verdict::unknown, "UNKNOWN:" + mark().substr(1)).html;
                return (files_html(data.files) +
                        paragraphs_html(capitalised(passed_over_words(data.passed_over))))
                    .html;
              },
          .csv = csv};
}

Report verify_report(const ManifestChanges& changes) {
  const Verdict verdict = changes.files.empty() ? Verdict::safe : Verdict::unsafe;
  const auto text = [&] {
    constexpr std::size_t kMostShown = 50;
    if (changes.files.empty())
      return fmt::format("MATCHES: all {} of the manifest\n", counted(changes.listed, "file"));
    std::vector<std::vector<std::string>> rows{{"file", "manifest", "now"}};
    for (const auto& [path, listed, now, error] :
         std::span(changes.files).first(std::min(kMostShown, changes.files.size())))
      rows.push_back(
          {printable(path), listed ? number(*listed) : "not listed", now ? number(*now) : error});
    return fmt::format("CHANGED: the manifest is wrong about {}\n\n{}",
                       counted(std::ssize(changes.files), "file"), columns("  ", rows));
  };
  return {.text = text,
          .json =
              [&changes, verdict](JsonWriter& json) {
                json.field("verdict", name_of(verdict));
                json.field("listed", changes.listed);
                json.key("changed").array(changes.files, [&](const ManifestChanges::File& file) {
                  json.object([&] {
                    json.field("path", file.path);
                    json.field("listed", file.listed ? Value(*file.listed) : Value());
                    json.field("rows", file.now ? Value(*file.now) : Value());
                    if (!file.now) json.field("error", file.error);
                  });
                });
              },
          .cases =
              [text, verdict] {
                const std::string details = text();
                return std::vector<Case>{{.status = verdict == Verdict::safe ? Case::Status::passed
                                                                             : Case::Status::failed,
                                          .verdict = verdict,
                                          .summary = details.substr(0, details.find('\n')),
                                          .details = details}};
              }};
}

}  // namespace lockstep::reports

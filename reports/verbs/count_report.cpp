#include "reports/verbs/count_report.hpp"

#include "reports/html/parts.hpp"
#include "reports/messages/assumptions.hpp"
#include "reports/messages/escapes.hpp"
#include "reports/messages/words.hpp"
#include "sim/model/datasets/manifest_columns.hpp"

namespace lockstep::reports {
namespace {

bool has_entries(const std::vector<DataFile>& files) { return files.back().entry > 0; }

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

Report count_report(const std::vector<DataFile>& files,
                    const std::vector<std::string>& passed_over) {
  return {.text = [&] { return manifest_csv(files); },
          .json =
              [&](JsonWriter& json) {
                write_files(json, files);
                if (!passed_over.empty()) json.field("passed_over", passed_over);
              },
          .html =
              [&] {
                return (files_html(files) +
                        paragraphs_html(capitalised(passed_over_words(passed_over))))
                    .html;
              },
          .csv = [&] { return manifest_csv(files); }};
}

}  // namespace lockstep::reports

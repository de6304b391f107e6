#include "reports/verbs/count_report.hpp"

#include "reports/formats/escapes.hpp"
#include "sim/datasets/manifest_words.hpp"

namespace lockstep {
namespace {

bool has_entries(const std::vector<DataFile>& files) { return files.back().entry > 0; }

std::string manifest_csv(const std::vector<DataFile>& files) {
  std::string text = has_entries(files) ? "name,rows,entry\n" : "name,rows\n";
  for (const DataFile& file : files) {
    // A bare "total" would read back as the sum of the rows above it.
    std::vector<std::string> cells{is_total(file.path) ? "./" + file.path : file.path,
                                   std::to_string(file.rows)};
    if (has_entries(files)) cells.push_back(std::to_string(file.entry));
    text += csv_line(cells);
  }
  return text;
}

void write_files(JsonWriter& json, const std::vector<DataFile>& files) {
  json.key("files").array(files, [&](const DataFile& file) {
    json.object([&] {
      json.field("path", file.path);
      json.field("rows", file.rows);
      if (has_entries(files)) json.field("entry", static_cast<Count>(file.entry));
    });
  });
}

}  // namespace

Report count_report(const std::vector<DataFile>& files) {
  return {.text = [&] { return manifest_csv(files); },
          .json = [&](JsonWriter& json) { write_files(json, files); }};
}

}  // namespace lockstep

// Files from apache/parquet-testing, which are kept outside the project.
#include "sim/base/json.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/model/datasets/data_files.hpp"
#include "tests/support/helpers.hpp"

using namespace lockstep;
using namespace lockstep::test;

BOOST_AUTO_TEST_SUITE(parquet_public_test)

BOOST_AUTO_TEST_CASE(every_file_has_the_rows_that_pyarrow_reads) {
  const std::string folder = project_path("../shared/parquet");
  if (!std::filesystem::exists(folder + "/rows.jsonl")) skip_suite("no ../shared/parquet");
  const std::string table = read_text_file(folder + "/rows.jsonl");
  for (const std::string_view line : split(trimmed(table), '\n')) {
    const Value row = parse_json(line, "rows.jsonl");
    const std::string name = *row.find("file")->as_text();
    const auto rows = [&] { return count_data({{name}}, folder).files.at(0).rows; };
    BOOST_TEST_INFO(name);
    if (const Value* error = row.find("error")) {
      BOOST_TEST(contains(input_error(rows), name + ": " + *error->as_text()));
    } else {
      BOOST_TEST(rows() == *row.find("rows")->as_whole());
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

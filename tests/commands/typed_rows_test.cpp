// Row counts as people type them, and the keys that say how files are read.
#include "sim/model/scenario/flags.hpp"
#include "tests/support/jobs.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

const std::string kCheck = "check --strategy exact --batch-size 4 ";

}  // namespace

BOOST_AUTO_TEST_SUITE(typed_rows_test)

BOOST_AUTO_TEST_CASE(a_million_may_be_written_short) {
  for (const char* rows : {"1e6", "1_000_000", "0.1e7", "5e5x2", "[1e6]", "0,1e6"})
    BOOST_TEST(run(kCheck + "--format json --rows " + rows).field("steps") == "[250000]", rows);
  for (const char* rows : {"1.000", "1e-1", "_1", "1e30"})
    BOOST_TEST(run(kCheck + "--rows " + rows).status == 2, rows);
}

BOOST_AUTO_TEST_CASE(groups_of_thousands_are_not_sources_in_silence) {
  BOOST_TEST(contains(run(kCheck + "--rows 100,000,001").err, "'000' looks like a group"));
  BOOST_TEST(contains(run(kCheck + "--rows 1,281,169").err,
                      "write --rows 1281169. For 3 sources, write --rows '[1,281,169]'"));
  BOOST_TEST(run(kCheck + "--rows 12,500").status == 2);
  BOOST_TEST(run(kCheck + "--rows 281,167")
                 .out.starts_with("NOTE: --rows 281,167 was taken as 2 sources. For one source, "
                                  "write --rows 281167"));
  BOOST_TEST(run(kCheck + "--rows '[1,281,169]'").out.starts_with("SAFE"));
  BOOST_TEST(to_flags(scenario("'rows':[1,281,169]"), Key::rows).back() == "[1,281,169]");
  BOOST_TEST(run(kCheck + "--rows 1000,281").out.starts_with("SAFE"));
}

BOOST_AUTO_TEST_CASE(a_files_keys_say_how_the_data_of_a_flag_is_read) {
  const Scratch folder;
  const std::string data = folder.write("a.csv", "1|2,a\n3,b\n");
  const std::string job = folder.write("job.toml", "csv_header = false\ncsv_separator = ','\n");
  BOOST_TEST(contains(run(kCheck + job + " --data " + data).out, "2 rows in 1 file"));
  BOOST_TEST(contains(run("count --csv-separator , --no-csv-header " + data).out, "a.csv,2"));
}

BOOST_AUTO_TEST_CASE(a_report_names_the_column_that_it_took) {
  const Scratch folder;
  const std::string manifest = folder.write("m.csv", "path,length\na.wav,48000\n");
  BOOST_TEST(run(kCheck + "--manifest " + manifest).status == 2);
  BOOST_TEST(contains(run(kCheck + "--rows-column length --manifest " + manifest).out,
                      "the manifest's 'length'"));
}

BOOST_AUTO_TEST_SUITE_END()

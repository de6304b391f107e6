// Every row that was recorded from a real loader.
#include <filesystem>

#include "tests/support/program.hpp"
#include "tests/support/tables.hpp"

using namespace lockstep;
using namespace lockstep::test;

BOOST_AUTO_TEST_SUITE(tables_test)

BOOST_DATA_TEST_CASE(every_recorded_field_is_predicted, recorded("loaders/"), row) {
  const Value seen = row.value();
  const Value result =
      answer(row.place.starts_with("loaders/reference") ? "plan" : "check", row.scenario());
  for (const Member& member : *seen.as_object()) {
    // dispatch_test and resampled_test check the rows that were seen.
    if (member.name != "scenario" && member.name != "rank_rows" && member.name != "drawn")
      BOOST_TEST(field(result, member.name) == field(seen, member.name));
  }
  if (seen.find("error") != nullptr) {
    BOOST_TEST(contains(field(result, "findings"), R"("id":"loader-error","severity":"error")"));
    BOOST_TEST(field(result, "steps") == "(absent)");
  }
}

BOOST_AUTO_TEST_CASE(tzrec_csv_deals_files_to_as_many_workers_as_they_fill) {
  const std::string job =
      "check --format json --strategy tzrec-csv --world-size 2 --num-workers 4 --batch-size 4 ";
  BOOST_TEST(run(job + "--rows 5,6,7,8,1").field("batches") ==
             "[[[4,2],[2,2]],[[4,2],[3,1],[4,1]]]");
  BOOST_TEST(run(job + "--rows 5,6,7,8,1 --min-batch-size 3").field("unread") == "4");
  BOOST_TEST(run(job + "--rows 5,6,7,8,1 --drop-last --mode eval").field("unread") == "0");
  BOOST_TEST(run(job + "--rows 5").field("error") == R"("fewer files than ranks")");
}

BOOST_AUTO_TEST_CASE(merlin_partitions_never_span_files) {
  const std::string job =
      "check --format json --strategy merlin --world-size 2 --batch-size 25 --part-rows 50 ";
  BOOST_TEST(run(job + "--rows 225,150").field("steps") == "[8,7]");
  BOOST_TEST(run(job + "--rows 51,0,100").field("batches") == "[[[25,2],[1,1]],[[25,4]]]");
}

BOOST_AUTO_TEST_SUITE_END()

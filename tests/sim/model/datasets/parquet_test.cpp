#include "sim/model/datasets/parquet.hpp"

#include "sim/base/arithmetic.hpp"
#include "tests/sim/model/datasets/samples.hpp"
#include "tests/support/helpers.hpp"

using namespace lockstep;
using namespace lockstep::test;
using namespace std::string_literals;

namespace {

Count rows(const std::string& file) {
  MemoryBytes bytes(file);
  return parquet_rows(bytes).rows;
}

std::string error(const std::string& file) {
  return input_error([&] { rows(file); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(parquet_test)

BOOST_AUTO_TEST_CASE(rows_are_summed_over_row_groups) {
  BOOST_TEST(rows(parquet_file({3, 0, 1'000'000'000'000})) == 1'000'000'000'003);
  BOOST_TEST(rows(parquet_file({})) == 0);
}

BOOST_AUTO_TEST_CASE(the_examples_have_the_rows_that_pyarrow_wrote) {
  const auto files = count_data({{"examples/data/shard-*.parquet"}}, project_path("")).files;
  BOOST_REQUIRE(files.size() == 8);
  Count expected = 0;
  for (const DataFile& file : files) BOOST_TEST(file.rows == (expected += 1000));
}

BOOST_AUTO_TEST_CASE(a_footer_may_be_longer_than_the_window) {
  const Scratch scratch;
  const std::string path = scratch.write("a.parquet", parquet_file(std::vector<Count>(90'000, 2)));
  BOOST_TEST(count_data({{path}}, "").files.at(0).rows == 180'000);
}

BOOST_AUTO_TEST_CASE(fields_of_every_type_are_skipped) {
  const std::string others = "\x51\x13z\x17"s + "12345678" + "\x18" + thrift_varint(100'000) +
                             std::string(100'000, 'x') + "\x19\x21\x01\x02" +
                             "\x1B\x01\x85\x01k\x02";
  BOOST_TEST(rows(parquet_with_footer(others + "\x09\x08\x1C\x36\x0E\0\0"s)) == 7);
}

BOOST_AUTO_TEST_CASE(a_file_cut_anywhere_is_refused) {
  const std::string whole = parquet_file({5, 6});
  BOOST_TEST(contains(error(""), "empty"));
  BOOST_TEST(contains(error("id,text\n1,a\n2,b\n"), "not a Parquet file"));
  for (std::size_t size = 4; size < whole.size(); ++size) {
    BOOST_TEST(contains(error(whole.substr(0, size)), "truncated"));
  }
}

BOOST_AUTO_TEST_CASE(damage_is_named) {
  const std::string huge = thrift_varint(UINT64_MAX);
  BOOST_TEST(contains(error("PARE\0\0\0\0PARE"s), "encrypted"));
  BOOST_TEST(contains(error("PAR1\xFF\xFF\xFF\xFFPAR1"), "longer than the file"));
  BOOST_TEST(contains(error(parquet_file({-1})), "negative"));
  BOOST_TEST(contains(error(parquet_file({kMaxCount, 1})), "2^63"));
  BOOST_TEST(contains(error(parquet_with_footer("\0"s)), "no list of row groups"));
  BOOST_TEST(contains(error(parquet_with_footer("\x49\x1C\0\0"s)), "no row count"));
  BOOST_TEST(contains(error(parquet_with_footer(std::string(9999, '\x1C'))), "nested"));
  BOOST_TEST(contains(error(parquet_with_footer("\x18" + huge)), "past its end"));
  BOOST_TEST(contains(error(parquet_with_footer("\x19\xF1" + huge)), "past its end"));
  BOOST_TEST(contains(error(parquet_with_footer("\x16\xFF" + huge)), "64 bits"));
}

BOOST_AUTO_TEST_SUITE_END()

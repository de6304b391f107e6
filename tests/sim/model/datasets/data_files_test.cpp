#include <sys/stat.h>

#include "tests/sim/model/datasets/samples.hpp"
#include "tests/support/helpers.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

struct Folder : Scratch {
  void add(std::string_view name, Count rows) const { write(name, parquet_file({rows})); }

  std::string count(const DataEntry& entry) const {
    return summary(count_data({entry}, path()).files, path().size());
  }

  std::string error(const DataEntry& entry) const {
    return input_error([&] { count(entry); });
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(data_files_test, Folder)

BOOST_AUTO_TEST_CASE(a_list_of_files_keeps_its_order) {
  add("a", 1);
  add("b", 2);
  add("c", 0);
  const auto files = count_data({{"c", "b", "b"}, {path("a")}}, path()).files;
  BOOST_TEST(summary(files, path().size()) == "c=0 b=2 b=2 a=1");
  BOOST_TEST(files[2].entry == 0);
  BOOST_TEST(files[3].entry == 1);
}

BOOST_AUTO_TEST_CASE(folders_and_globs_pass_over_markers_and_loops) {
  add("t/day=1/part-0", 1);
  add("t/day=2/x/part-0.parquet", 2);
  for (const char* name : {"t/_metadata", "t/_temporary/0", "t/.hidden", "t/a.crc"}) add(name, 9);
  write("t/_SUCCESS", "");
  std::filesystem::create_directory_symlink(path("t"), path("t/day=1/loop"));
  const std::string all = "t/day=1/part-0=1 t/day=2/x/part-0.parquet=2";
  for (const char* word : {"t", "t/", "t/**", "t/**/part-*", "**/**/part*"}) {
    BOOST_TEST(count({word}) == all);
  }
  std::filesystem::remove(path("t/day=1/loop"));
  for (const char* word : {"t/*", "t/*/", "t/**/*", "t/day=[12]"}) BOOST_TEST(count({word}) == all);
  BOOST_TEST(count({"t/_SUCCESS", "t/_metadata", "t/a.crc", "t/day=1", "t/day=2"}) == all);
  BOOST_TEST(count({"t/_meta*"}) == "t/_metadata=9");
}

BOOST_AUTO_TEST_CASE(braces_and_commas_stand_for_several_names) {
  add("s-08", 8);
  add("s-09", 9);
  add("s-10", 10);
  for (const char* word : {"s-{08..10}", "s-{0{8,9},10}", "s-0{8..9},s-10"}) {
    BOOST_TEST(count({word}) == "s-08=8 s-09=9 s-10=10");
  }
  BOOST_TEST(count({"s-{10..08}"}) == "s-10=10 s-09=9 s-08=8");
  add("s-9", 1);
  BOOST_TEST(count({"s-{9..10}"}) == "s-9=1 s-10=10");
  BOOST_TEST(count({"s-{08..10..2}"}) == "s-08=8 s-10=10");
  BOOST_TEST(contains(error({"s-{08..11}"}), "s-11: No such file"));
  for (const char* word : {"{0..10000000}", "{0..99999999999999999999}", "{0..9999}{0..9999}"}) {
    BOOST_TEST(contains(error({word}), "10^7"));
  }
}

BOOST_AUTO_TEST_CASE(a_path_that_exists_is_literal) {
  add("run[1]/a,b{1..2}*", 4);
  BOOST_TEST(count({"run[1]/a,b{1..2}*"}) == "run[1]/a,b{1..2}*=4");
  BOOST_TEST(count({"run[1]/a*"}) == "run[1]/a,b{1..2}*=4");
  BOOST_TEST(count_data({{"*"}}, path("run[1]")).files.at(0).rows == 4);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_counted_is_named) {
  write("empty/_SUCCESS", "");
  write("job.toml", "batch_size = 1");
  BOOST_REQUIRE(mkfifo(path("fifo").c_str(), 0600) == 0);
  BOOST_TEST(contains(error({"gone.parquet"}), "gone.parquet: No such file"));
  BOOST_TEST(contains(error({"*.parquet"}), "*.parquet: no data file matches"));
  BOOST_TEST(contains(error({"empty"}), "empty: the folder holds no data files"));
  BOOST_TEST(contains(error({"fifo"}), "fifo: not a regular file"));
  BOOST_TEST(contains(error({"job.toml"}), "put scenario files first"));
  BOOST_TEST(contains(error({""}), "empty path"));
}

BOOST_AUTO_TEST_CASE(a_url_points_to_manifests) {
  for (const char* url : {"s3://bucket/{0..9}.tar", "https://example.invalid/a", "pipe:cat a"}) {
    BOOST_TEST(contains(error({url}), "--manifest"));
  }
}

BOOST_AUTO_TEST_CASE(sidecars_are_not_data) {
  add("p/0.parquet", 5);
  for (const char* name : {"p/README.md", "p/sizes.json", "p/config.json", "p/manifest.csv"})
    write(name, "{}\n{}\n");
  BOOST_TEST(count({"p"}) == "p/0.parquet=5");
  BOOST_TEST(count({"p/*"}) == "p/0.parquet=5");
  BOOST_TEST(count({"p/0.parquet", "p/README.md", "p/config.json"}) == "p/0.parquet=5");

  write("j/part-0.json", "{}\n{}\n");
  write("j/dataset_info.json", "{}\n");
  BOOST_TEST(count({"j"}) == "j/part-0.json=2");
}

BOOST_AUTO_TEST_CASE(formats_mix_only_where_each_is_named) {
  add("d/a.parquet", 5);
  write("d/labels.csv", "id\n1\n");
  write("d/more.txt", "text\n");
  BOOST_TEST(contains(error({"d"}), "labels.csv' are files of two kinds"));
  BOOST_TEST(count({"d/*.parquet", "d/labels.csv"}) == "d/a.parquet=5 d/labels.csv=1");
  BOOST_TEST(contains(error({"d/a.parquet", "d/more.txt"}), "more.txt: not a Parquet"));
}

BOOST_AUTO_TEST_CASE(progress_and_errors_do_not_depend_on_threads) {
  for (Count i = 100; i < 400; ++i) add(std::to_string(i), i);
  Count calls = 0;
  bool in_order = true;
  count_data({{"."}}, path(), [&](Count done, Count total) {
    in_order = in_order && done == ++calls && total == 300;
  });
  BOOST_TEST(in_order);
  BOOST_TEST(calls == 300);
  BOOST_CHECK_THROW(count_data({{"."}}, path(), [](Count, Count) { throw std::range_error(""); }),
                    std::range_error);

  for (Count i = 249; i < 400; ++i) write(std::to_string(i), "PAR1");
  for (int run = 0; run < 20; ++run) BOOST_TEST(contains(error({"*"}), "/249: "));
}

BOOST_AUTO_TEST_SUITE_END()

#include "sim/model/datasets/manifest.hpp"

#include "tests/sim/model/datasets/samples.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

std::string files(std::string_view text) { return summary(parse_manifest(text, "m").files); }

std::string error(std::string_view text) {
  return input_error([&] { files(text); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(manifest_test)

BOOST_AUTO_TEST_CASE(a_table_is_the_same_however_it_is_saved) {
  const Scratch scratch;
  const std::vector<std::string> forms{
      "name,rows\nb.tar,1200\na.tar,35\n",
      "\xEF\xBB\xBFName;Rows\r\nb.tar;1.200\r\n;\r\na.tar;35,00\r\n",
      utf16("file\tnum_rows\nb.tar\t1 200\na.tar\t35"),
      "Rows,\nExported on Monday,\n\nShard,Row Count\nb.tar,\"1,200\"\na.tar,35.0\nTotal,1235\n",
      "sep=;\nname;rows\rb.tar;1,200\ra.tar;35\r;1235\r\rChecked by Ada\r",
      ",bytes,samples,path,note\n0,9,1200.0,b.tar,\"x\ny\"\n1,9,35,a.tar,\n",
      "name,rows\n b.tar , 1200\n# later\nname,rows\n\"a.tar\", 35\n",
      "name|rows\nb.tar|1\u00A0200\na.tar|35\n",
      "Datei,rows\nb.tar,1200\na.tar,35\n",
      "b.tar,1200\na.tar,35\n",
      "Shard sizes\nb.tar;1,200\na.tar;35\n",
      "  1200 b.tar\n    35 a.tar\n  1235 total\n",
  };
  for (const std::string& form : forms) {
    BOOST_TEST(summary(read_manifest(scratch.write("m.csv", form)).files) == "b.tar=1200 a.tar=35",
               form);
  }
}

BOOST_AUTO_TEST_CASE(what_is_ambiguous_is_named_with_its_line) {
  for (const std::string value :
       {"1.200", "1.000", "1'200", "1.5", "-1", "1.23E+06", "n/a", "", "9223372036854775808"}) {
    const std::string message = error("name,rows\na,1\nb," + value);
    BOOST_TEST(contains(message, "m:3: rows must be"));
    BOOST_TEST(contains(message, "'" + value + "'"));
  }
  BOOST_TEST(contains(error("name,rows\na,1,200\n"), "m:2: '200' is beyond"));
  BOOST_TEST(contains(error("name,rows\na,1\nTotal,2\n"), "m:3: 2 rows with the name 'Total'"));
  BOOST_TEST(contains(error("name,rows,num_rows\na,1,2\n"), "both 'rows' and 'num_rows'"));
  BOOST_TEST(contains(error("a,1,2\n"), "m:1: cannot tell"));
  BOOST_TEST(contains(error("name,bytes\na,1\n"), "m:1: cannot tell"));
  BOOST_TEST(contains(error("name,rows\n\"a,1\n"), "m:2: a quote is never closed"));
  BOOST_TEST(contains(error("name,rows\na,9223372036854775807\nb,1\n"), "2^63"));
  for (const char* empty : {"", "name,rows\n", "{}"})
    BOOST_TEST(contains(error(empty), "no files"));
}

BOOST_AUTO_TEST_CASE(a_length_or_a_size_is_the_rows_only_if_it_is_chosen) {
  for (const std::string heading : {"length", "size", "bytes"}) {
    for (const std::string& text : {"path," + heading + "\na.wav,48000\n",
                                    R"([{"path":"a.wav",")" + heading + "\":48000}]"}) {
      BOOST_TEST(contains(error(text), "--rows-column"));
      const Dataset chosen = parse_manifest(text, "m", heading);
      BOOST_TEST(summary(chosen.files) == "a.wav=48000");
      BOOST_TEST(chosen.rows_column == heading);
    }
  }
  BOOST_TEST(contains(input_error([] { parse_manifest("a,1\n", "m", "n"); }), "is headed 'n'"));
}

BOOST_AUTO_TEST_CASE(what_count_writes_is_read_back_exactly) {
  const auto table = parse_manifest(
                         "name,rows,entry\n'=a,1,0\n''b,2,0\n\"c,\"\"\n\",3,1\n d "
                         ",4,1\n#e,5,1\n#e,5,1\n;name;rows;,0,2\n",
                         "m")
                         .files;
  BOOST_TEST(summary(table) == "=a=1 'b=2 c,\"\n=3  d =4 #e=5 #e=5 ;name;rows;=0");
  BOOST_TEST(table[2].entry == 1);
  const auto json =
      parse_manifest(
          R"({"schema":1,"files":[{"path":"b","rows":1},{"path":"a","rows":2,"entry":1}]})", "m")
          .files;
  BOOST_TEST(summary(json) == "b=1 a=2");
  BOOST_TEST(json[1].entry == 1);
  BOOST_TEST(contains(error(R"({"schema":2,"files":[]})"), "schema is 2"));
}

BOOST_AUTO_TEST_CASE(sizes_come_in_the_order_of_a_range_or_a_glob) {
  BOOST_TEST(files(R"({"s-10.tar":1,"s-9.tar":"2","total":3})") == "s-9.tar=2 s-10.tar=1");
  BOOST_TEST(files(R"({"b.tar":1.0,"aa.tar":2})") == "aa.tar=2 b.tar=1");
  BOOST_TEST(contains(error("{\n\"a.tar\":1.5}"), "m:2: 'a.tar' must be a whole number"));
  BOOST_TEST(contains(error(R"({"a.tar":1,"total":3})"), "add up to 1"));
}

BOOST_AUTO_TEST_CASE(mosaic_shards_keep_the_order_of_their_index) {
  BOOST_TEST(files(R"({"version":2,"shards":[
    {"raw_data":{"basename":"b.mds","bytes":9},"samples":4,"size_limit":64,"zip_data":null},
    {"raw_data":{"basename":"a.mds","bytes":9},"samples":3}]})") == "b.mds=4 a.mds=3");
}

BOOST_AUTO_TEST_CASE(nemo_lines_are_tallied_by_shard) {
  const auto line = [](int shard) {
    return fmt::format("{{\"audio_filepath\":\"a.wav\",\"shard_id\":{}}}\n", shard);
  };
  BOOST_TEST(files(line(2) + line(0) + "\n" + line(2)) ==
             "audio_0.tar=1 audio_1.tar=0 audio_2.tar=2");
  BOOST_TEST(files(line(7)) == "audio_7.tar=1");
  BOOST_TEST(contains(error(line(0) + line(-1)), "m:2: 'shard_id' must be at least 0"));
  BOOST_TEST(contains(error(line(0) + line(10'000'000)), "limit"));
  BOOST_TEST(contains(error(R"({"audio_filepath":"a.wav"})"), "m:1: no shard_id"));
}

BOOST_AUTO_TEST_CASE(records_may_be_a_list_or_lines) {
  BOOST_TEST(files(R"([{"url":"a","nsamples":1},{"url":"b","nsamples":2}])") == "a=1 b=2");
  BOOST_TEST(files("{\"file\":\"a\",\"rows\":1}\n{\"file\":\"b\",\"rows\":2}\n") == "a=1 b=2");
  BOOST_TEST(files(R"({"file":"a","rows":1})") == "a=1");
}

BOOST_AUTO_TEST_SUITE_END()

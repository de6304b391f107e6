#include <random>

#include "tests/sim/model/datasets/samples.hpp"

using namespace lockstep;
using namespace lockstep::test;
using namespace std::string_literals;

namespace {

std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

/// The rules for CSV, a byte at a time. -1 for a quote that is never closed.
Count slow_csv_rows(std::string_view text) {
  Count lines = 0;
  bool blank = true;
  bool quoted = false;
  bool may_open = true;
  for (const char letter : text) {
    if (quoted) {
      quoted = letter != '"';
      continue;
    }
    const bool is_break = letter == '\n' || letter == '\r';
    if (blank && !is_break && letter != ' ') ++lines;
    blank = is_break || (blank && letter == ' ');
    quoted = letter == '"' && may_open;
    may_open = quoted || is_break || letter == ',';
  }
  return quoted ? -1 : lines - 1;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(text_rows_test)

BOOST_AUTO_TEST_CASE(csv_has_the_same_rows_however_it_is_saved) {
  const std::string clean = "id,text\n1,\"a\nb \"\"c\"\"\"\n2,5\" disk\n";
  for (const std::string& text :
       {clean, "\xEF\xBB\xBF" + clean, utf16(clean), utf16(clean, true), "\n" + clean + "\n  \n",
        "id,text\r\n1,a\r\n\r\n2,b"s, "id,text\r1,a\r2,b\r"s, "id;text\n1;\"a\nb\"\n2;c\n"s,
        "sep=;\nid;text\n1;a\n2;b\n"s, "PARENT\n1\n\"\"\n"s}) {
    BOOST_TEST(rows_in("a.csv", text) == 2, text);
  }
  BOOST_TEST(rows_in("a.TSV", "x,y,z\ttext\n1\t\"a\nb\"\n2\tc,\"d\n") == 2);
  BOOST_TEST(rows_in("a.csv", "id,text") == 0);
  BOOST_TEST(rows_in("a.csv", "") == 0);
}

BOOST_AUTO_TEST_CASE(csv_agrees_with_a_slow_reader_across_blocks_and_pieces) {
  const std::vector<std::string> parts{
      "a", ",", "\"", "\"\"", "\n", "\r\n", " ", std::string(70, ' '), std::string(61, 'x')};
  std::mt19937 random(1);
  for (int run = 0; run < 500; ++run) {
    std::string text = "a,b\n";
    for (auto left = random() % 3000; left > 0; --left) text += parts[random() % parts.size()];
    text += '\n';
    if (const Count expected = slow_csv_rows(text); expected >= 0) {
      BOOST_TEST(rows_in("a.csv", text) == expected);
    } else {
      BOOST_TEST(contains(error_in("a.csv", text), "never closed"));
    }
  }
}

BOOST_AUTO_TEST_CASE(what_csv_leaves_open_is_for_the_user_to_say) {
  const std::string text = "tags|a|b,text\nx,\"one\ntwo\"\ny,\"three\nfour\"\n";
  BOOST_TEST(contains(error_in("a.csv", text), "two possible separators, '|' and ','"));
  MemoryBytes bytes(text);
  BOOST_TEST(count_rows(bytes, "a.csv", {.csv_separator = ','}).rows == 2);
  BOOST_TEST(count_rows(bytes, "a.csv", {.csv_separator = ',', .csv_header = false}).rows == 3);
}

BOOST_AUTO_TEST_CASE(utf16_is_read_across_pieces_and_refused_without_its_mark) {
  const std::string smile = "\x3D\xD8\x00\xDE"s;
  BOOST_TEST(rows_in("a.csv", utf16("a\n") + repeated(smile + "\n\0"s, 9999)) == 9999);
  for (const char* name : {"a.csv", "a.jsonl"})
    BOOST_TEST(contains(error_in(name, utf16("1\n2\n").substr(2)), "no byte-order mark"));
}

BOOST_AUTO_TEST_CASE(damaged_csv_is_named) {
  BOOST_TEST(contains(error_in("a.csv", "a,b\n1,2\n3,\"x\n4,5\n"), "line 3 is never closed"));
  BOOST_TEST(contains(error_in("a.csv", "a,b\n1,2\n\0\0\0\0"s), "zero bytes"));
  BOOST_TEST(contains(error_in("a.csv", utf16("a,b\n1,2\n") + "3"), "UTF-16"));
  BOOST_TEST(contains(error_in("a.csv", "My export,\n\na,b\n1,2\n"), "line 1, 'My export'"));
  for (const int columns : {3, 40, 9000}) {
    const std::string row = repeated("ab,", columns - 1) + "c";
    const std::string start = repeated(row + "\n", 2);
    BOOST_TEST(rows_in("a.csv", start + row) == 2);
    BOOST_TEST(contains(error_in("a.csv", start + row.substr(3)), "truncated"));
  }
}

BOOST_AUTO_TEST_CASE(json_lines_have_the_same_rows_however_they_are_saved) {
  const std::string clean = "{\"a\":\"}\\\"\"}\n{}\n";
  for (const std::string& text : {clean, "\xEF\xBB\xBF" + clean, utf16(clean), "{}\r\n\r\n {} "s,
                                  "{}\r{}\r"s, "[1]\n\"a\""s, "null\n1.5"s, "\n{}\n{}\n \n"s}) {
    BOOST_TEST(rows_in("a.jsonl", text) == 2, text);
  }
  BOOST_TEST(rows_in("a.jsonl", "") == 0);
  BOOST_TEST(rows_in("a.ndjson", "{}") == 1);
  BOOST_TEST(rows_in("a.jsonl", repeated(repeated("{\"a\":1}\r\n", 999) + "\n", 50)) == 49'950);
  BOOST_TEST(rows_in("a.jsonl", repeated("[\"" + std::string(5 << 20, '{') + "\"]\n", 2)) == 2);
}

BOOST_AUTO_TEST_CASE(a_json_line_cut_anywhere_is_named) {
  const std::string line = R"({"a":{"b":"}\"}"},"c":[{}]})";
  const std::string start = repeated(line + "\n", 300);
  for (std::size_t size = 1; size < line.size(); ++size) {
    BOOST_TEST(contains(error_in("a.jsonl", start + line.substr(0, size)), "line 301 is not"));
  }
  BOOST_TEST(contains(error_in("a.jsonl", start + "{\"a\":\n" + start), "line 301 is not"));
}

BOOST_AUTO_TEST_CASE(a_json_document_is_not_one_row) {
  BOOST_TEST(contains(error_in("a.json", "[{},{}]\n"), "one JSON document"));
  BOOST_TEST(contains(error_in("a.json", R"({"data":[1,2]})"), "one JSON document"));
  BOOST_TEST(contains(error_in("a.json", "{\n\"a\": 1\n}\n"), "not JSON Lines"));
  BOOST_TEST(contains(error_in("a.jsonl", "[{},{},{}]\n"), "one JSON document"));
  BOOST_TEST(rows_in("part-0.json", "{}\n") == 1);
}

BOOST_AUTO_TEST_SUITE_END()

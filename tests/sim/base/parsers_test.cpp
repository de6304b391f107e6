#include "sim/base/json.hpp"
#include "sim/base/json_writer.hpp"
#include "sim/base/text.hpp"
#include "sim/base/text_file.hpp"
#include "sim/base/toml.hpp"
#include "tests/support/helpers.hpp"

using namespace lockstep;
using namespace lockstep::test;
using namespace std::string_literals;

namespace {

std::string json_error(const std::string& text) {
  return input_error([&] { parse_json(text, "job.json"); });
}

std::string toml_error(const std::string& text) {
  return input_error([&] { parse_toml(text, "job.toml"); });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(parsers_test)

BOOST_AUTO_TEST_CASE(numbers_are_decimal_and_whole_only_if_written_so) {
  BOOST_TEST(*parse_number("010").as_whole() == 10);
  BOOST_TEST(*parse_number("9223372036854775807").as_whole() == 9223372036854775807);
  for (const char* text :
       {"-1", "1.5", "8.0", "1e3", "0x10", "+1", " 1", "", "nan", "9223372036854775808"}) {
    BOOST_TEST(
        contains(input_error([&] { whole_number(parse_number(text), "size", 0, 1000); }), "size "));
  }
}

BOOST_AUTO_TEST_CASE(json_survives_a_round_trip) {
  const std::string text =
      R"({"a":[1,-2,0.25,true,null],"b\"\n":{"c":"é","d":[]},"e":9007199254740993})";
  BOOST_TEST(to_json(parse_json(text, "")) == text);
}

BOOST_AUTO_TEST_CASE(json_errors_name_the_line) {
  BOOST_TEST(contains(json_error("{\n\"a\": 1,\n\"a\": 2\n}"), "job.json:3: duplicate key 'a'"));
  BOOST_TEST(contains(json_error("{\n\"a\": }"), "job.json:2: not valid JSON"));
  BOOST_TEST(contains(json_error("{}\0 lost"s), "zero byte"));
  BOOST_TEST(contains(json_error(std::string(100000, '[')), "limit of 32"));
  BOOST_TEST(json_error(std::string(32, '[') + std::string(32, ']')) == "(no error)");
}

BOOST_AUTO_TEST_CASE(toml_depth_is_checked_before_the_library_sees_it) {
  std::string key = "a";
  for (int i = 0; i < 100000; ++i) key += ".a";
  BOOST_TEST(contains(toml_error("\n" + key + " = 1"), "job.toml:2: nested deeper"));
  BOOST_TEST(contains(toml_error("[" + key + "]"), "nested deeper"));
  BOOST_TEST(contains(toml_error("x = '''it's'''\n" + key + " = 1"), "nested deeper"));
  BOOST_TEST(toml_error("x = \"" + key + "\" # " + key) == "(no error)");
  BOOST_TEST(contains(toml_error("a = 1\na = 2"), "job.toml:2: not valid TOML"));
}

BOOST_AUTO_TEST_CASE(byte_order_marks_and_utf16_are_read) {
  for (const std::string& bytes :
       {"\xEF\xBB\xBF{\xC3\xA9"s, "\xFF\xFE{\0\xE9\0"s, "\xFE\xFF\0{\0\xE9"s}) {
    BOOST_TEST(decode_text(bytes, "") == "{é");
  }
}

BOOST_AUTO_TEST_CASE(control_characters_are_shown_not_sent) {
  BOOST_TEST(printable("é\x1b[0m\xff\n") == "é\\x1b[0m\\xff\\x0a");
}

BOOST_AUTO_TEST_SUITE_END()

// Opens every verb's page in Chromium, as frames of one page so that a launch serves them all.
#include <fmt/core.h>
#include <unistd.h>

#include "reports/messages/words.hpp"
#include "tests/reports/hostile.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::reports;
using namespace lockstep::test;

namespace {

struct Page {
  std::string name;
  std::string arguments;
  std::string input;
  bool shows_name = false;
};

std::vector<Page> pages() {
  const std::string gate = fmt::format(R"({{"name":"{0}","about":"{0}","scenario":{1}}})",
                                       kHostileName, kHostileScenario);
  return {
      {"check", "check -", kHostileScenario, true},
      {"plan", "plan -", kHostileScenario, true},
      {"simulate", "simulate -", kHostileScenario, true},
      {"advise", "advise -", kHostileScenario, true},
      {"sweep", "sweep - --vary batch_size=4,8,64 --vary world_size=1,2", kHostileScenario, true},
      {"gate", "gate -", gate, true},
      {"many", "plan -", kHostileScenario + "\n{\"" + kHostileName + "\":1}\n", true},
      {"catalogue", "gate --catalogue"},
      {"survey", "check --rows 100 --world-size 3 --batch-size 8"},
      {"ring", "ring --elements 27 --world-size 16 --scheme truncate"},
      {"fuzz", "fuzz --strategy webdataset --find unequal-steps --cases 500"},
      {"count", "count examples/data"},
      {"strategies", "strategies"}};
}

/// What inspect_pages.js wrote, and Chromium's log.
Ran inspect(int width, std::string_view flags) {
  if (shell("command -v chromium").status != 0) skip_suite("chromium is not on PATH");
  const Scratch scratch;
  std::string frames = "<!DOCTYPE html>";
  for (const Page& page : pages()) {
    scratch.write(page.name + ".html", run(page.arguments + " --format html", page.input).out);
    frames +=
        fmt::format(R"(<iframe name="{0}" src="{0}.html" width="{1}"></iframe>)", page.name, width);
  }
  frames += "<script>" + shell("cat tests/reports/inspect_pages.js").out + "</script>";
  return shell(fmt::format(
      "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
      "--disable-background-networking --disable-component-update --allow-file-access-from-files "
      "--enable-logging=stderr --dump-dom {} {} {}",
      geteuid() == 0 ? "--no-sandbox" : "", flags,
      shell_command({"--user-data-dir=" + scratch.path("profile"),
                     "file://" + scratch.write("frames.html", frames)})));
}

/// A request that a page's policy refuses is logged too, so a silent console rules those out.
void require_sound(const Ran& ran, std::string_view theme) {
  BOOST_TEST_REQUIRE(!ran.out.empty(), "Chromium did not start: " << ran.err);
  BOOST_TEST(ran.err.find("CONSOLE") == ran.err.npos, ran.err);
  for (const Page& page : pages()) {
    BOOST_TEST(contains(ran.out, fmt::format("\n{}: sound, {}{}\n", page.name, theme,
                                             page.shows_name ? ", named" : "")));
  }
}

/// The command in the line that begins so, as a user would copy it.
std::string command_after(const std::string& dump, std::string_view step) {
  const std::size_t start = dump.find("|lockstep ", dump.find(step)) + 1;
  std::string command = dump.substr(start, dump.find('\n', start) - start);
  for (const auto& [entity, letter] : {std::pair{"&lt;", "<"}, {"&gt;", ">"}}) {
    for (std::size_t at = 0; (at = command.find(entity)) != command.npos;)
      command.replace(at, std::string_view(entity).size(), letter);
  }
  return command;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(browser_test)

BOOST_AUTO_TEST_CASE(pages_are_sound_and_a_cell_gives_its_command) {
  const Ran ran = inspect(1100, "--blink-settings=preferredColorScheme=1");
  require_sound(ran, "light");
  BOOST_TEST(contains(ran.out, "at first: batch_size 4, world_size 2|Unsafe|unequal-steps|"));
  BOOST_TEST(contains(ran.out, "click: batch_size 4, world_size 1|Safe||"));
  BOOST_TEST(contains(ran.out, "ArrowLeft: batch_size 4, world_size 1|"));
  BOOST_TEST(contains(ran.out, "End: batch_size 64, world_size 2|Safe||"));
  BOOST_TEST_REQUIRE(
      contains(ran.out, "ArrowDown: batch_size 4, world_size 2|Unsafe|unequal-steps|"));

  const Ran repeated = shell(command_after(ran.out, "ArrowDown: ") + " --format json");
  BOOST_TEST(repeated.status == 1);
  BOOST_TEST(repeated.field("scenario") ==
             run("check - --format json", kHostileScenario).field("scenario"));
}

BOOST_AUTO_TEST_CASE(pages_are_sound_in_the_dark_on_a_phone) {
  require_sound(inspect(360, "--blink-settings=preferredColorScheme=0"), "dark");
}

BOOST_AUTO_TEST_SUITE_END()

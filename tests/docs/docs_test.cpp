// Runs each command that the manual shows in a `console` block, and compares what it prints. A line
// of just "..." stands for any lines.
#include <filesystem>
#include <regex>

#include "sim/base/text.hpp"
#include "sim/model/findings/judgement.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

namespace fs = std::filesystem;
using Lines = std::span<const std::string_view>;

std::vector<fs::path> pages() {
  std::vector<fs::path> all{project_path("README.md"), project_path("CONTRIBUTING.md")};
  for (const auto& entry : fs::directory_iterator(project_path("docs"))) {
    if (entry.path().extension() == ".md") all.push_back(entry.path());
  }
  return all;
}

bool matches(Lines shown, Lines printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] == "...")
    return matches(shown.subspan(1), printed) ||
           (!printed.empty() && matches(shown, printed.subspan(1)));
  return !printed.empty() && shown[0] == printed[0] &&
         matches(shown.subspan(1), printed.subspan(1));
}

/// Returns how many commands the page shows.
int check_transcripts(const fs::path& page) {
  const std::string text = bytes_of(page);
  const std::vector<std::string_view> lines = split(text, '\n');
  int commands = 0;
  bool in_console = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].starts_with("```")) in_console = lines[at] == "```console";
    if (!in_console || !lines[at].starts_with("$ ")) continue;
    std::string command(lines[at].substr(2));
    while (command.ends_with('\\')) (command += '\n') += lines.at(++at);
    const std::size_t first = at + 1;
    while (!lines.at(at + 1).starts_with("$ ") && !lines[at + 1].starts_with("```")) ++at;

    const Ran ran = shell(command + " 2>&1");
    std::vector<std::string_view> printed = split(ran.out, '\n');
    printed.pop_back();
    BOOST_TEST(matches(Lines(lines).subspan(first, at + 1 - first), printed),
               page.filename() << ": " << command << " prints:\n"
                               << ran.out);
    ++commands;
  }
  return commands;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(docs_test)

BOOST_AUTO_TEST_CASE(commands_print_what_the_manual_shows) {
  int commands = 0;
  for (const fs::path& page : pages()) commands += check_transcripts(page);
  BOOST_TEST(commands >= 5);
}

BOOST_AUTO_TEST_CASE(links_lead_to_files) {
  const std::regex link(R"(\]\(([^):#]+)[)#])");
  for (const fs::path& page : pages()) {
    const std::string text = bytes_of(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      BOOST_TEST(fs::exists(page.parent_path() / (*found)[1].str()),
                 page.filename() << " links to " << (*found)[1]);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_finding_and_unknown_reason_is_explained) {
  const std::string text =
      bytes_of(project_path("docs/findings.md")) + bytes_of(project_path("docs/rings.md"));
  for (const std::string_view id : kNames<FindingId>)
    BOOST_TEST(text.find(fmt::format("`{}`", id)) != text.npos, id);
  for (const std::string_view id : kNames<UnknownReason>)
    BOOST_TEST(text.find(fmt::format("`{}`", id)) != text.npos, id);
}

BOOST_AUTO_TEST_SUITE_END()

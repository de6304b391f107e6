// tests/python/test_manual.py runs the commands and snippets of the manual. This checks its links.
#include <filesystem>
#include <regex>
#include <set>

#include "sim/base/text.hpp"
#include "sim/model/findings/judgement.hpp"
#include "tests/support/program.hpp"

using namespace lockstep;
using namespace lockstep::test;

namespace {

namespace fs = std::filesystem;

std::vector<fs::path> pages() {
  std::vector<fs::path> all{project_path("README.md"), project_path("CONTRIBUTING.md"),
                            project_path("CHANGELOG.md")};
  for (const auto& entry : fs::recursive_directory_iterator(project_path("docs"))) {
    if (entry.path().extension() == ".md") all.push_back(entry.path());
  }
  return all;
}

/// The anchors of a page's headings, as GitHub makes them.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  const std::string text = bytes_of(page);
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("##")) continue;
    std::string anchor = std::regex_replace(lowercase(line), std::regex("^#+ |[^\\w -]"), "");
    std::ranges::replace(anchor, ' ', '-');
    anchors.insert(anchor);
  }
  return anchors;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(docs_test)

BOOST_AUTO_TEST_CASE(links_lead_to_files_and_headings) {
  const std::regex link(R"(\]\(([^):#]*)(?:#([^)]+))?\))");
  for (const fs::path& page : pages()) {
    const std::string text = bytes_of(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      const std::string file = (*found)[1];
      const std::string anchor = (*found)[2];
      const fs::path target = file.empty() ? page : page.parent_path() / file;
      BOOST_TEST((fs::exists(target) && (anchor.empty() || anchors_of(target).contains(anchor))),
                 page.filename() << " links to " << found->str());
    }
  }
}

BOOST_AUTO_TEST_CASE(every_finding_and_unknown_reason_is_explained) {
  const std::string text = bytes_of(project_path("docs/reference/findings.md")) +
                           bytes_of(project_path("docs/reference/ring.md"));
  for (const std::string_view id : kNames<FindingId>)
    BOOST_TEST(text.find(fmt::format("`{}`", id)) != text.npos, id);
  for (const std::string_view id : kNames<UnknownReason>)
    BOOST_TEST(text.find(fmt::format("`{}`", id)) != text.npos, id);
}

BOOST_AUTO_TEST_SUITE_END()

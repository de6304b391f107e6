#include "reports/formats/junit.hpp"

#include <fmt/core.h>

#include "reports/messages/escapes.hpp"

namespace lockstep::reports {

std::string junit_xml(std::string_view suite, const std::vector<Case>& cases) {
  const std::string totals =
      fmt::format(R"(tests="{}" failures="{}" errors="{}")", cases.size(),
                  std::ranges::count(cases, Case::Status::failed, &Case::status),
                  std::ranges::count(cases, Case::Status::bad_input, &Case::status));
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"lockstep "
      "{1}\" {0}>\n",
      totals, suite);
  for (const Case& test : cases) {
    xml += fmt::format(R"(    <testcase classname="lockstep.{}" name="{}")", suite,
                       markup_text(test.name));
    if (test.status == Case::Status::passed) {
      xml += "/>\n";
    } else {
      xml += fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
                         test.status == Case::Status::failed ? "failure" : "error",
                         markup_text(test.summary), markup_text(test.details));
    }
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace lockstep::reports

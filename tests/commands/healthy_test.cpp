// A gate that cries wolf gets switched off.
#include "tests/support/program.hpp"

namespace lockstep::test {

BOOST_AUTO_TEST_SUITE(healthy_test)

BOOST_AUTO_TEST_CASE(every_ordinary_job_is_safe) {
  const Ran ran = run("gate examples/healthy --format json");
  BOOST_TEST(ran.status == 0);
  const Value result = ran.json();
  const Array& cases = *result.find("cases")->as_array();
  BOOST_TEST(cases.size() >= 20);
  for (const Value& gate : cases)
    BOOST_TEST(field(gate, "verdict") == "\"safe\"", field(gate, "name"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace lockstep::test

#include "sim/simulate/engine/event_queue.hpp"

#include <boost/test/unit_test.hpp>
#include <map>

#include "sim/base/choices.hpp"

using namespace lockstep;
using namespace lockstep::simulate;

BOOST_AUTO_TEST_SUITE(event_queue_test)

BOOST_AUTO_TEST_CASE(actors_wake_as_from_a_sorted_list) {
  for (const Tick longest : {0, 3, 70, 4095, 4100, 20000}) {
    SeededChoices draw(longest);
    constexpr ActorId kActors = 9;
    EventQueue queue(kActors, 77);
    std::multimap<Tick, ActorId> expected;
    const auto schedule = [&](ActorId actor) {
      const Tick delay = draw.one_in(4) ? longest : draw.up_to(longest);
      queue.wake_after(delay, actor);
      expected.emplace(queue.now() + delay, actor);
    };
    for (ActorId actor = 0; actor < kActors; ++actor) schedule(actor);
    for (int event = 0; !expected.empty(); ++event) {
      const auto [time, actor] = *expected.begin();
      expected.erase(expected.begin());
      BOOST_REQUIRE(queue.next_time() == time);
      BOOST_REQUIRE(queue.pop(time) == actor);
      if (event < 20000) schedule(actor);
    }
    BOOST_TEST(queue.next_time() == EventQueue::kNever);
  }
}

BOOST_AUTO_TEST_SUITE_END()

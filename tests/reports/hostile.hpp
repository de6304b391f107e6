// Input that would do harm if a page took it for anything but text.
#pragma once

#include <string>

namespace lockstep::test {

/// Markup that would end an attribute, a tag or a script, and a command that a shell would run.
inline const std::string kHostileName =
    R"(</script>'><img src=x onerror=alert(1)>\"><hostile>$(echo x))";

/// An unsafe scenario, as a line of JSON, whose first source has that name.
inline const std::string kHostileScenario =
    R"({"strategy":"webdataset","rows":[40,24],"world_size":2,"batch_size":4,"sources":[")" +
    kHostileName + R"(","b"]})";

}  // namespace lockstep::test

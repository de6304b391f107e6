find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(lockstep_cli STATIC ${sources})
target_link_libraries(lockstep_cli PUBLIC lockstep_reports PRIVATE CLI11::CLI11)
target_compile_definitions(lockstep_cli PRIVATE LOCKSTEP_VERSION="${PROJECT_VERSION}")

add_executable(lockstep main.cpp)
target_link_libraries(lockstep PRIVATE lockstep_cli)
install(TARGETS lockstep)

# All that `./dev build` makes.
add_custom_target(programs DEPENDS lockstep)

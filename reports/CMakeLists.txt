file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_reports STATIC ${sources})
target_link_libraries(lockstep_reports PUBLIC lockstep_fuzz)

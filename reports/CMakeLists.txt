file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_reports STATIC ${sources})
lockstep_precompile(lockstep_reports)
target_link_libraries(lockstep_reports PUBLIC lockstep_fuzz)

file(GLOB assets CONFIGURE_DEPENDS html/assets/*.css html/assets/*.js)
lockstep_embed(lockstep_reports page_assets reports/html/assets.hpp ${assets})
lockstep_embed(lockstep_reports script_templates reports/verbs/reproduce_report.hpp
               ${CMAKE_CURRENT_SOURCE_DIR}/scripts/reproduce.py)

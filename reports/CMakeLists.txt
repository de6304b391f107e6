lockstep_layer(${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB assets CONFIGURE_DEPENDS html/assets/*.css html/assets/*.js)
lockstep_embed(lockstep_reports reports::page_assets reports/html/assets.hpp ${assets})
lockstep_embed(lockstep_reports reports::script_templates reports/verbs/reproduce_report.hpp
               ${CMAKE_CURRENT_SOURCE_DIR}/scripts/reproduce.py)

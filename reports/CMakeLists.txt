lockstep_layer(${CMAKE_CURRENT_SOURCE_DIR})

lockstep_embed(lockstep_reports reports::page_assets reports/html/assets.hpp
               ${CMAKE_CURRENT_SOURCE_DIR}/html/assets *.css *.js)
lockstep_embed(lockstep_reports reports::script_templates reports/verbs/reproduce_report.hpp
               ${CMAKE_CURRENT_SOURCE_DIR}/scripts *.py)

lockstep_layer(base LIBRARIES tomlplusplus::tomlplusplus TBB::tbb Threads::Threads)
target_include_directories(lockstep_base PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(lockstep_base PUBLIC lockstep::core fmt::fmt nlohmann_json::nlohmann_json)

lockstep_layer(model LIBRARIES LibArchive::LibArchive ZLIB::ZLIB ${LIBCSV})
lockstep_layer(check)
lockstep_layer(simulate)
lockstep_layer(ring)
lockstep_layer(referee LIBRARIES ZLIB::ZLIB)
lockstep_embed(lockstep_referee referee::probe_files sim/referee/launch/session.hpp
               ${CMAKE_CURRENT_SOURCE_DIR}/referee/probe *.py)
lockstep_layer(explain)
lockstep_layer(explore)

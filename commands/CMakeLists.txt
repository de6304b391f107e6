lockstep_layer(${CMAKE_CURRENT_SOURCE_DIR} LIBRARIES ZLIB::ZLIB)

lockstep_embed(lockstep_commands commands::catalogue_files commands/gate_cases.hpp
               ${PROJECT_SOURCE_DIR}/catalogue *.toml)

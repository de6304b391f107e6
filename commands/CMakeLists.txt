lockstep_layer(${CMAKE_CURRENT_SOURCE_DIR} LIBRARIES ZLIB::ZLIB)

file(GLOB catalogue CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/catalogue/*.toml)
lockstep_embed(lockstep_commands commands::catalogue_files commands/gate_cases.hpp ${catalogue})

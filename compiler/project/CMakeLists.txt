find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

fabula_layer(project USES fabula_syntax fabula_bytecode PRIVATE fabula_world pugixml::pugixml ZLIB::ZLIB PkgConfig::zstd)

set(library "${Fabula_SOURCE_DIR}/library")
set(embedded "${CMAKE_CURRENT_BINARY_DIR}/library_files.cpp")
file(GLOB scripts CONFIGURE_DEPENDS "${library}/*/*.scriptarin")
add_custom_command(OUTPUT "${embedded}" COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${embedded}" -P "${library}/Embed.cmake"
                   DEPENDS ${scripts} "${library}/Embed.cmake" COMMENT "Embedding the script libraries" VERBATIM)
target_sources(fabula_project PRIVATE "${embedded}")
# Otherwise that command waits for the layers below to be built, and all the layers above wait for it.
set_target_properties(fabula_project PROPERTIES OPTIMIZE_DEPENDENCIES ON)

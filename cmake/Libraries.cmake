include_guard(GLOBAL)

# fabula_library(NAME STATIC|SHARED FILE_NAME HEADER_FOLDER object...) makes Fabula::NAME, a library for hosts, from the
# layers' objects. A shared one exports the C interface alone, and drops whatever that doesn't reach.
function(fabula_library name type file headers)
  set(target fabula_${name})
  add_library(${target} ${type} ${ARGN})
  add_library(Fabula::${name} ALIAS ${target})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${headers}>")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file} EXPORT_NAME ${name} LINKER_LANGUAGE CXX
    VERSION ${Fabula_VERSION} SOVERSION ${Fabula_VERSION_MAJOR}.${Fabula_VERSION_MINOR}
    ARCHIVE_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}/lib" LIBRARY_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}/lib")
  if(FABULA_SANITIZE)
    target_link_options(${target} INTERFACE -fsanitize=${FABULA_SANITIZE})
  endif()
  if(type STREQUAL "SHARED" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(${target} PRIVATE LINKER:--gc-sections,--as-needed
                        "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  endif()
endfunction()

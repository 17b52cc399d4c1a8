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
    # A C library that knows packed relocations can load them, and they save 75 KiB.
    include(CheckSymbolExists)
    include(CheckLinkerFlag)
    check_symbol_exists(DT_RELR elf.h FABULA_LOADS_RELR)
    check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" FABULA_LINKS_RELR)
    if(FABULA_LOADS_RELR AND FABULA_LINKS_RELR)
      target_link_options(${target} PRIVATE LINKER:-z,pack-relative-relocs)
    endif()
  elseif(type STREQUAL "SHARED" AND WIN32)
    # Listed, rather than marked in the code, which the static library shares.
    file(GLOB header "${headers}/fabula/*.h")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} declarations)
    string(REGEX MATCHALL "\nFABULA_API[^(;]*fabula_[a-z0-9_]+\\(" functions "${declarations}")
    list(TRANSFORM functions REPLACE ".*[ *\n](fabula_[a-z0-9_]+)\\($" "  \\1\n")
    list(JOIN functions "" functions)
    set(exports "${Fabula_BINARY_DIR}/lib/${file}.def")
    file(CONFIGURE OUTPUT "${exports}" CONTENT "LIBRARY ${file}.dll\nEXPORTS\n${functions}")
    target_sources(${target} PRIVATE "${exports}")
    target_link_options(${target} PRIVATE $<$<BOOL:${MINGW}>:LINKER:--gc-sections>)
    set_target_properties(${target} PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}")
  elseif(MSVC)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file}-static)  # The DLL has a .lib too.
  endif()
endfunction()

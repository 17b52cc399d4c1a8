# Finds an ANTLR tool and runtime that fit each other, and generates the parsers. Gives the target fabula_grammar, with
# the runtime and the generated files on its include path.

find_program(FABULA_ANTLR NAMES antlr4 antlr REQUIRED DOC "The ANTLR 4 tool")
find_path(FABULA_ANTLR_INCLUDE antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
# Loading the shared library would slow every start, even one from a compiled module.
find_library(FABULA_ANTLR_RUNTIME NAMES libantlr4-runtime.a antlr4-runtime NAMES_PER_DIR REQUIRED)

execute_process(COMMAND "${FABULA_ANTLR}" OUTPUT_VARIABLE banner ERROR_VARIABLE banner)
if(NOT banner MATCHES "Version (4\\.[0-9]+)")
  message(FATAL_ERROR "${FABULA_ANTLR} doesn't run as the ANTLR 4 tool. Is Java installed?\n${banner}")
endif()
set(tool ${CMAKE_MATCH_1})

# Runtimes before 4.10 have no version in their headers, and read an older format of generated tables.
set(runtime "4.9 or older")
if(EXISTS "${FABULA_ANTLR_INCLUDE}/Version.h")
  file(STRINGS "${FABULA_ANTLR_INCLUDE}/Version.h" minor REGEX "define ANTLRCPP_VERSION_MINOR")
  string(REGEX MATCH "[0-9]+" minor "${minor}")
  set(runtime 4.${minor})
endif()
if(NOT (tool STREQUAL runtime OR (runtime MATCHES "older" AND tool VERSION_GREATER_EQUAL 4.7 AND tool VERSION_LESS 4.10)))
  message(FATAL_ERROR
    "The ANTLR tool ${FABULA_ANTLR} (${tool}) can't work with the runtime in ${FABULA_ANTLR_INCLUDE} (${runtime}). "
    "Use Debian 12's antlr4 and libantlr4-runtime-dev, or a tool and runtime of one version from 4.10 on. "
    "FABULA_ANTLR, FABULA_ANTLR_INCLUDE and FABULA_ANTLR_RUNTIME choose them.")
endif()

set(grammars Adventure Carl Scriptarin Rea)
set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated")
foreach(grammar IN LISTS grammars)
  list(APPEND generated ${folder}/${grammar}Lexer.cpp ${folder}/${grammar}Lexer.h
                        ${folder}/${grammar}Parser.cpp ${folder}/${grammar}Parser.h)
endforeach()
list(TRANSFORM grammars APPEND .g4)
file(MAKE_DIRECTORY "${folder}")
# One header of runtime 4.9, which no parser needs, doesn't compile with Clang. This copy of the main header leaves it out.
file(READ "${FABULA_ANTLR_INCLUDE}/antlr4-runtime.h" header)
string(REGEX REPLACE "#include \"[a-z/]*InterpreterDataReader.h\"" "" header "${header}")
file(CONFIGURE OUTPUT "${folder}/antlr4-runtime.h" CONTENT "${header}" @ONLY)

add_custom_command(
  OUTPUT ${generated}
  COMMAND "${FABULA_ANTLR}" -Dlanguage=Cpp -encoding UTF-8 -no-listener -Werror -package fabula::syntax -o "${folder}" ${grammars}
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" -P defer_initializers.cmake
  DEPENDS ${grammars} Common.g4 SlashComments.g4 defer_initializers.cmake
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  COMMENT "Generating the parsers"
  VERBATIM)
add_custom_target(fabula_generate_parsers DEPENDS ${generated})

add_library(fabula_grammar INTERFACE)
add_dependencies(fabula_grammar fabula_generate_parsers)
target_include_directories(fabula_grammar SYSTEM INTERFACE "$<BUILD_INTERFACE:${folder}>"
                                                           "$<BUILD_INTERFACE:${FABULA_ANTLR_INCLUDE}>")
# Debian's archive can't go into a shared library.
find_library(FABULA_ANTLR_SHARED_RUNTIME antlr4-runtime REQUIRED)
set(shared "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>")
target_link_libraries(fabula_grammar INTERFACE "$<IF:${shared},${FABULA_ANTLR_SHARED_RUNTIME},${FABULA_ANTLR_RUNTIME}>"
                                               Threads::Threads)
target_compile_definitions(fabula_grammar INTERFACE $<$<PLATFORM_ID:Windows>:ANTLR4CPP_STATIC>)
target_link_libraries(fabula_grammar INTERFACE $<$<PLATFORM_ID:Windows>:ole32>)
# Older tools write u8"..." where they mean a plain string.
target_compile_options(fabula_grammar INTERFACE -fno-char8_t)

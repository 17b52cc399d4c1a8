# The grammars again, as ANTLR generates them when nothing is hidden or replaced.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/stock")
file(GLOB grammars CONFIGURE_DEPENDS "${Fabula_SOURCE_DIR}/grammar/*.g4")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${grammars})
foreach(grammar IN LISTS grammars)
  cmake_path(GET grammar STEM name)
  file(READ "${grammar}" text)
  string(REPLACE "options { superClass = ParserBase; }" "" plain "${text}")
  file(CONFIGURE OUTPUT "${folder}/${name}.g4" CONTENT "@plain@" @ONLY)
  if(NOT plain STREQUAL text)
    list(APPEND roots ${name}.g4)
    list(APPEND generated "${folder}/${name}Parser.h")
  endif()
endforeach()
add_custom_command(
  OUTPUT ${generated}
  COMMAND "${FABULA_ANTLR}" -Dlanguage=Cpp -encoding UTF-8 -no-listener -package stock ${roots}
  DEPENDS ${grammars}
  WORKING_DIRECTORY "${folder}"
  COMMENT "Generating the stock parsers"
  VERBATIM)

fabula_unit_tests(grammars fabula_project fabula_grammar)
target_sources(test_grammars PRIVATE ${generated})
target_include_directories(test_grammars SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# Nearly all of it is ANTLR's own code, which takes minutes to instrument.
if(FABULA_SANITIZE)
  target_compile_options(test_grammars PRIVATE -fno-sanitize=all)
endif()

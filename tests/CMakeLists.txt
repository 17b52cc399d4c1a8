find_package(doctest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(fabula_test_main STATIC unit/main.cpp)
target_link_libraries(fabula_test_main PUBLIC doctest::doctest)
target_compile_definitions(fabula_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# With Clang 22, doctest would name the tests by their lines, which clash in a unity file.
target_compile_definitions(fabula_test_main PUBLIC DOCTEST_COUNTER=__COUNTER__)
target_compile_options(fabula_test_main PUBLIC -O0)

# fabula_unit_tests(NAME target...) makes the current folder the program test_NAME, run from the project's root.
function(fabula_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE fabula_test_main ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}/tests")
  fabula_warnings(test_${name})
  add_test(NAME unit.${name} COMMAND test_${name} WORKING_DIRECTORY "${Fabula_SOURCE_DIR}")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

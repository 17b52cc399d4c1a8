# fabula_benchmark(NAME target...) makes the current folder the program bench/bench_NAME, which is built on request.
function(fabula_benchmark name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}/bench")
  fabula_warnings(bench_${name})
endfunction()

file(GLOB programs CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()

# From the bottom up: a layer uses only those before it.
fabula_add_folders(console play report terminal debugger dap serve commands)

find_package(CLI11 REQUIRED)
include("${Fabula_SOURCE_DIR}/cmake/QuickStart.cmake")
add_executable(fabula main.cpp)
fabula_quick_start(fabula)
target_link_libraries(fabula PRIVATE fabula_commands CLI11::CLI11)
set_target_properties(fabula PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}")
fabula_warnings(fabula)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(fabula PRIVATE LINKER:--gc-sections)
endif()
set_property(SOURCE fmt_library.cpp PROPERTY COMPILE_OPTIONS -O2)

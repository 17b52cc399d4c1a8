# From the bottom up: a layer uses only those before it.
fabula_add_folders(console play report terminal debugger dap serve commands)

find_package(CLI11 REQUIRED)
add_executable(fabula main.cpp)
target_link_libraries(fabula PRIVATE fabula_commands CLI11::CLI11)
set_target_properties(fabula PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${Fabula_BINARY_DIR}")
fabula_warnings(fabula)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(fabula PRIVATE LINKER:--gc-sections)
endif()

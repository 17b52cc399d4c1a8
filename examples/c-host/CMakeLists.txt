cmake_minimum_required(VERSION 3.25)
project(Host LANGUAGES C CXX)

set(FABULA_GIT "" CACHE STRING "A git URL to build Fabula's runtime from, in place of an installed one")
set(FABULA_TAG main CACHE STRING "The commit, tag or branch there")
if(FABULA_GIT)
  include(FetchContent)
  set(FABULA_RUNTIME_ONLY ON)
  FetchContent_Declare(Fabula GIT_REPOSITORY "${FABULA_GIT}" GIT_TAG "${FABULA_TAG}")
  FetchContent_MakeAvailable(Fabula)
else()
  find_package(Fabula 0.1 REQUIRED)
endif()

add_executable(host host.c)
target_link_libraries(host PRIVATE Fabula::static)

fabula_add_game(toll SOURCES game)
add_dependencies(host toll)

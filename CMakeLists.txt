cmake_minimum_required(VERSION 3.25)
project(Fabula VERSION 0.1.0 DESCRIPTION "A headless toolchain for game scripts" LANGUAGES C CXX)

option(FABULA_RUNTIME_ONLY "Build only the VM, which needs neither ANTLR nor Java" OFF)
option(FABULA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FABULA_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
set(FABULA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Layers.cmake)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)

add_subdirectory(vm)
if(NOT FABULA_RUNTIME_ONLY)
  fabula_add_folders(grammar compiler cli bench)
  if(FABULA_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

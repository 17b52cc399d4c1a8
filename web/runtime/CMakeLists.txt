# fabula.wasm: a project of its own, since it has another compiler. web/CMakeLists.txt configures and builds it.
cmake_minimum_required(VERSION 3.25)
project(FabulaWeb LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_FLAGS_MINSIZEREL "-Oz -DNDEBUG")
add_compile_options(-fwasm-exceptions -sSUPPORT_LONGJMP=0)

# fmt's headers are the same for every CPU, but their neighbours in the system's folder are not.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${FMT_HEADERS}" "${PROJECT_BINARY_DIR}/include/fmt" SYMBOLIC)
add_library(fmt STATIC ../../cli/fmt_library.cpp)
add_library(fmt::fmt ALIAS fmt)
target_include_directories(fmt SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/include")
target_compile_definitions(fmt PUBLIC FMT_STATIC_THOUSANDS_SEPARATOR=',' FMT_CONSTEVAL= FMT_USE_LONG_DOUBLE=0)
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/fmt-config.cmake" "")
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/fmt-config-version.cmake" "set(PACKAGE_VERSION_COMPATIBLE TRUE)")

set(FABULA_RUNTIME_ONLY ON)
add_subdirectory(../.. fabula EXCLUDE_FROM_ALL)
# There are no shared libraries here, so it would have the static one's file.
set_target_properties(fabula_shared PROPERTIES OUTPUT_NAME unused)

# What the package calls, and no more.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/exports.ts)
file(STRINGS src/exports.ts exports REGEX "^  [a-z][a-z_]+\\(")
list(TRANSFORM exports REPLACE "^  ([a-z_]+)\\(.*" "_\\1")
list(JOIN exports "," exports)

get_property(layers DIRECTORY ../../vm PROPERTY SUBDIRECTORIES)
foreach(layer IN LISTS layers)
  cmake_path(GET layer FILENAME name)
  set_property(TARGET fabula_${name} PROPERTY POSITION_INDEPENDENT_CODE OFF)
  # With 32 bits, a difference of iterators no longer holds every u32.
  set_property(TARGET fabula_${name} APPEND PROPERTY COMPILE_OPTIONS -Wno-sign-compare)
endforeach()
# Where scripts spend their time, small functions must be inlined.
foreach(name heap events interpreter tune economy world)
  target_compile_options(fabula_${name} PRIVATE -Os)
  set_property(SOURCE "${PROJECT_BINARY_DIR}/fabula/vm/${name}/cold.cpp" TARGET_DIRECTORY fabula_${name}
               APPEND PROPERTY COMPILE_OPTIONS -Oz)
endforeach()

add_executable(fabula bridge.cpp)
set_target_properties(fabula PROPERTIES SUFFIX .wasm)
target_link_libraries(fabula PRIVATE fabula_api)
fabula_warnings(fabula)
# From -O2 on, Emscripten gives Binaryen options that conda-forge's is too old for, so that is a step of its own.
target_link_options(fabula PRIVATE
  -O1 -fwasm-exceptions -sSUPPORT_LONGJMP=0 --no-entry -sSTANDALONE_WASM -sEXPORTED_FUNCTIONS=${exports}
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sINITIAL_HEAP=4MB -sSTACK_SIZE=2MB
  LINKER:--stack-first,--strip-all,--compress-relocations)
add_custom_command(TARGET fabula POST_BUILD VERBATIM
  COMMAND "${EMSCRIPTEN_ROOT_PATH}/../../bin/wasm-opt" -Oz --strip-target-features $<TARGET_FILE:fabula> -o $<TARGET_FILE:fabula>)

# The compiler settings that every target shares, and the rule that keeps layers pointing one way.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Most of a file's time goes into the standard library's headers, so a layer's files are compiled together: the price
# is that names in unnamed namespaces must differ within a layer.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# A fused multiply-add rounds differently, and traces must be the same on every CPU.
if(MSVC)
  # 4068 and 5030 are for other compilers' pragmas and attributes.
  add_compile_options(/fp:precise /utf-8 /bigobj /permissive- /Zc:preprocessor /wd4068 /wd5030)
else()
  add_compile_options(-ffp-contract=off)
endif()
if(MINGW)
  # GCC doesn't align the stack for AVX there.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wa,-mbig-obj,-muse-unaligned-vector-move>)
elseif(NOT MSVC)
  add_compile_options(-ffunction-sections -fdata-sections)
endif()
# By default GCC stops to collect its garbage long before a unity file is done.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=700000>)
if(FABULA_SANITIZE)
  add_compile_options(-fsanitize=${FABULA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FABULA_SANITIZE})
endif()

function(fabula_warnings target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                                             $<$<BOOL:${FABULA_WERROR}>:-Werror>)
  endif()
endfunction()

function(fabula_add_folders)
  foreach(folder IN LISTS ARGN)
    if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt")
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()

# Compiles these of a layer's files, named without `.cpp`, as one unit that is optimised for size.
function(fabula_cold_files target)
  list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE files)
  set_source_files_properties(${files} PROPERTIES HEADER_FILE_ONLY ON)
  list(TRANSFORM files REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
  list(JOIN files "" includes)
  set(unit "${CMAKE_CURRENT_BINARY_DIR}/cold.cpp")
  file(CONFIGURE OUTPUT "${unit}" CONTENT "${includes}" @ONLY)
  target_sources(${target} PRIVATE "${unit}")
  set_source_files_properties("${unit}" PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os> SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# fabula_layer(NAME [HOT [EXCEPT file...] | COLD] [USES target...] [PRIVATE target...]) makes the current folder the
# library fabula_NAME.
#
# Headers are included by their path from the project's root, but the root is on no include path: each layer offers a
# link to its own folder alone, so including a layer that isn't in USES fails to compile.
# Its folders `posix` and `windows` are each for that system alone.
# HOT layers are optimised even for debugging, since the tests push millions of steps through them. COLD ones, and the
# exceptions in a hot one, run once or wait for people and files: a release makes them small, which also builds sooner.
function(fabula_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "HOT;COLD" "" "EXCEPT;USES;PRIVATE")
  set(target fabula_${name})
  file(RELATIVE_PATH folder "${Fabula_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  if(CMAKE_HOST_WIN32)
    set(view "${Fabula_SOURCE_DIR}")  # A link would need special rights.
  else()
    set(view "${Fabula_BINARY_DIR}/layers/${name}")
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY "${view}/${parent}")
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${view}/${folder}" SYMBOLIC)
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "/${folder}/posix/")
  else()
    list(FILTER sources EXCLUDE REGEX "/${folder}/windows/")
  endif()
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${view}>")
    target_link_libraries(${target} INTERFACE ${layer_USES})
    return()
  endif()
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${view}>")
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})
  fabula_warnings(${target})
  if(layer_COLD OR folder MATCHES "^cli/")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
  endif()
  # Each further unit instantiates the same templates again. The hot layers have options of their own.
  if(NOT layer_HOT)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
  if(layer_EXCEPT)
    fabula_cold_files(${target} ${layer_EXCEPT})
  endif()
  if(layer_HOT AND NOT FABULA_SANITIZE AND NOT MSVC)
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:MinSizeRel>>:-O2>)
  endif()
endfunction()

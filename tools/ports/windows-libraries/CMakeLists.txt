# The libraries that fabula.exe takes in, from Debian's source packages in SOURCES: static, and only the parts it uses.
cmake_minimum_required(VERSION 3.25)
project(FabulaWindowsLibraries LANGUAGES C CXX)
add_compile_options(-w)

set(FMT_INSTALL ON CACHE BOOL "")
set(EVENT__LIBRARY_TYPE STATIC CACHE STRING "")
foreach(part OPENSSL BENCHMARK TESTS REGRESS SAMPLES)
  set(EVENT__DISABLE_${part} ON CACHE BOOL "")
endforeach()
foreach(package fmtlib libevent pugixml)
  add_subdirectory("${SOURCES}/${package}" ${package})
endforeach()

# The others' own builds make programs and DLLs too, or fetch from the network.
function(library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "FROM;PACKAGE;FLAGS;INTO" "SOURCES;HEADERS")
  list(TRANSFORM library_SOURCES PREPEND "${SOURCES}/${library_FROM}/")
  file(GLOB sources ${library_SOURCES})
  add_library(${name} STATIC ${sources})
  target_compile_options(${name} PRIVATE ${library_FLAGS})
  target_include_directories(${name} PUBLIC "${SOURCES}/${library_FROM}")
  install(TARGETS ${name})
  list(TRANSFORM library_HEADERS PREPEND "${SOURCES}/${library_FROM}/")
  install(FILES ${library_HEADERS} DESTINATION include/${library_INTO})
  if(library_PACKAGE)
    set(description "${PROJECT_BINARY_DIR}/${library_PACKAGE}.pc")
    file(WRITE "${description}"
         "Name: ${name}\nDescription:\nVersion: 0\nCflags: -I/usr/include ${library_FLAGS}\nLibs: -L/usr/lib -l${name}\n")
    install(FILES "${description}" DESTINATION lib/pkgconfig)
  endif()
endfunction()

library(z FROM zlib SOURCES adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c HEADERS zlib.h zconf.h)
library(minizip FROM minizip PACKAGE minizip FLAGS -DNOCRYPT SOURCES zip.c ioapi.c HEADERS zip.h ioapi.h INTO minizip)
target_link_libraries(minizip PRIVATE z)
library(utf8proc FROM utf8proc PACKAGE libutf8proc FLAGS -DUTF8PROC_STATIC SOURCES utf8proc.c HEADERS utf8proc.h)
library(zstd FROM libzstd/lib PACKAGE libzstd FLAGS -DZSTD_DISABLE_ASM SOURCES common/*.c decompress/*.c HEADERS zstd.h zstd_errors.h)

library(antlr4-runtime FROM antlr4-cpp-runtime/runtime/src FLAGS -DANTLR4CPP_STATIC SOURCES *.cpp */*.cpp */*/*.cpp)
set_target_properties(antlr4-runtime PROPERTIES CXX_STANDARD 14 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 75)
set(antlr "${SOURCES}/antlr4-cpp-runtime/runtime/src")
# It includes windows.h, whose macros would get into the files after it.
set_source_files_properties("${antlr}/support/guid.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(DIRECTORY "${antlr}/" DESTINATION include/antlr4-runtime FILES_MATCHING PATTERN *.h)

# Where Debian's packages have their notices, and Fabula's own installation looks for them.
foreach(pair antlr4-cpp-runtime:libantlr4-runtime fmtlib:libfmt libevent:libevent libzstd:libzstd minizip:libminizip
             pugixml:libpugixml utf8proc:libutf8proc zlib:zlib1g)
  string(REPLACE ":" ";" pair ${pair})
  list(POP_FRONT pair source)
  install(FILES "${SOURCES}/${source}/debian/copyright" DESTINATION share/doc/${pair}-dev)
endforeach()

# Loading a dozen shared libraries takes longer than starting a game does, so the program takes in their archives where
# the system has them all. The layers go on naming the shared ones, which suit a shared Fabula, and which the linker
# drops here as unneeded.

option(FABULA_STATIC_PROGRAM "Link the program's libraries, but for libc, into it: it starts sooner" ON)

function(fabula_find_archives result)
  foreach(name IN LISTS ARGN)
    find_library(FABULA_ARCHIVE_${name} lib${name}.a)
    mark_as_advanced(FABULA_ARCHIVE_${name})
    list(APPEND archives "${FABULA_ARCHIVE_${name}}")
  endforeach()
  set(${result} "${archives}" PARENT_SCOPE)
endfunction()

# Call it before the program gets its other libraries.
function(fabula_quick_start program)
  if(NOT FABULA_STATIC_PROGRAM OR FABULA_SANITIZE OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
  endif()
  fabula_find_archives(direct edit event_core event_extra minizip pugixml utf8proc z zstd)
  fabula_find_archives(indirect tinfo bsd md)
  if("${direct};${indirect}" MATCHES "NOTFOUND")
    return()
  endif()
  # They come before the layers that use them, so all of each is taken; what is unused is collected.
  target_link_libraries(${program} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${direct}>" ${indirect})
  target_link_options(${program} PRIVATE LINKER:--as-needed)
  # fmt has no archive, and as a shared library it would bring the shared libstdc++ back.
  if(fmt_VERSION_MAJOR EQUAL 9)
    target_sources(${program} PRIVATE "${Fabula_SOURCE_DIR}/cli/fmt_library.cpp")
    target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

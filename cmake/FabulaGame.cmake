# fabula_add_game(NAME SOURCES path... [OUTPUT file] [WITH_SOURCE]) makes the target NAME, which compiles these files
# and folders to one module, by default NAME.fbc in the current build folder, and again whenever one of them changes.
# WITH_SOURCE keeps their text in it.
#
# The compiler is FABULA_PROGRAM if that is set; else Fabula's own, if it is there and can run; else one on the PATH.
function(fabula_add_game name)
  cmake_parse_arguments(PARSE_ARGV 1 game "WITH_SOURCE" "OUTPUT" "SOURCES")
  if(NOT game_SOURCES OR game_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Call fabula_add_game(NAME SOURCES path... [OUTPUT file] [WITH_SOURCE])")
  endif()
  if(NOT game_OUTPUT)
    set(game_OUTPUT "${name}.fbc")
  endif()
  cmake_path(ABSOLUTE_PATH game_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  cmake_path(GET game_OUTPUT PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")

  if(NOT FABULA_PROGRAM AND TARGET Fabula::program AND NOT CMAKE_CROSSCOMPILING)
    set(program Fabula::program)
  else()
    find_program(FABULA_PROGRAM fabula REQUIRED DOC "The fabula program that compiles games")
    set(program "${FABULA_PROGRAM}")
  endif()

  set(inputs "")
  foreach(path IN LISTS game_SOURCES)
    cmake_path(ABSOLUTE_PATH path)
    if(path MATCHES "/fabula\\.json$")
      cmake_path(GET path PARENT_PATH path)
    endif()
    if(IS_DIRECTORY "${path}")
      # The depfile has all that was read. This notices a script in a new folder, which that doesn't.
      set(patterns adv carl scriptarin rea)
      list(TRANSFORM patterns PREPEND "${path}/*.")
      file(GLOB_RECURSE path CONFIGURE_DEPENDS ${patterns})
    endif()
    list(APPEND inputs ${path})
  endforeach()
  # Rewritten only when it differs, so that removing a file compiles the game again too.
  set(listing "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.sources")
  file(GENERATE OUTPUT "${listing}" CONTENT "${inputs}")

  set(flags "")
  if(game_WITH_SOURCE)
    set(flags --with-source)
  endif()
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.d")
  add_custom_command(OUTPUT "${game_OUTPUT}"
                     COMMAND "${program}" build ${game_SOURCES} -o "${game_OUTPUT}" --depfile "${depfile}" ${flags}
                     DEPFILE "${depfile}" DEPENDS "${program}" "${listing}" ${inputs}
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMENT "Compiling the game ${name}" VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${game_OUTPUT}")
endfunction()

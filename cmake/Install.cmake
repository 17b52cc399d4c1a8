# What `cmake --install` installs, and CPack packs. All of it works from wherever it is moved.

include(CMakePackageConfigHelpers)
set(made "${Fabula_BINARY_DIR}/package")
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Fabula")

install(TARGETS fabula_shared fabula_static EXPORT Fabula INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY vm/include/ TYPE INCLUDE)
install(FILES README.md TYPE DOC)
# The C# example finds its binding by a relative path. `bin` and `obj` are what dotnet has built of them.
install(DIRECTORY bindings docs examples TYPE DOC PATTERN bin EXCLUDE PATTERN obj EXCLUDE)
install(FILES vm/text/UNICODE-LICENSE.txt DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices" RENAME unicode-cldr)

file(RELATIVE_PATH up_to_headers "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM FABULA_CXX_LIBRARIES PREPEND -l OUTPUT_VARIABLE cxx_flags)
list(JOIN cxx_flags " " cxx_flags)
configure_file(cmake/fabula.pc.in "${made}/fabula.pc" @ONLY)
install(FILES "${made}/fabula.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(NOT FABULA_RUNTIME_ONLY)
  install(TARGETS fabula fabula_compiler EXPORT Fabula INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(DIRECTORY compiler/include/ TYPE INCLUDE)
  install(DIRECTORY samples TYPE DOC)

  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT "${made}/fabula.1" "${made}/fabula.bash"
                       COMMAND fabula man > "${made}/fabula.1"
                       COMMAND fabula completion bash > "${made}/fabula.bash" DEPENDS fabula VERBATIM)
    add_custom_target(fabula_manual ALL DEPENDS "${made}/fabula.1" "${made}/fabula.bash")
    install(FILES "${made}/fabula.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    install(FILES "${made}/fabula.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME fabula)
  endif()

  # The program has these libraries' code in it, so their notices go with it.
  foreach(library libantlr4-runtime libbsd libcli11 libedit libevent libfmt libmd libminizip libncurses libpugixml libutf8proc libzstd zlib1g)
    file(REAL_PATH "${CMAKE_FIND_ROOT_PATH}/usr/share/doc/${library}-dev/copyright" notice)
    install(FILES "${notice}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices" RENAME ${library} OPTIONAL)
  endforeach()
  if(MINGW)
    install(FILES "${Fabula_BINARY_DIR}/lib/fabula.def" "${Fabula_BINARY_DIR}/lib/fabula-compiler.def" TYPE LIB)
    file(REAL_PATH /usr/share/doc/mingw-w64-common/copyright notice)
    install(FILES "${notice}" DESTINATION "${CMAKE_INSTALL_DOCDIR}/notices" RENAME mingw-w64 OPTIONAL)
  endif()
endif()

install(EXPORT Fabula NAMESPACE Fabula:: FILE FabulaTargets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file("${made}/FabulaConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
configure_file(cmake/FabulaConfig.cmake.in "${made}/FabulaConfig.cmake" @ONLY)
install(FILES "${made}/FabulaConfig.cmake" "${made}/FabulaConfigVersion.cmake" cmake/FabulaGame.cmake
        DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  elseif(CMAKE_CROSSCOMPILING)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  else()
    set(CPACK_GENERATOR DEB TGZ)
  endif()
  # The web runtime is the same for every system, so a package for another takes this machine's.
  if(CMAKE_CROSSCOMPILING AND EXISTS "${Fabula_SOURCE_DIR}/build/web/fabula.wasm")
    set(CPACK_INSTALL_CMAKE_PROJECTS "${Fabula_BINARY_DIR};Fabula;ALL;/;${Fabula_SOURCE_DIR}/build;Fabula;web;/")
  endif()
  set(CPACK_PACKAGE_NAME fabula)
  set(CPACK_PACKAGE_VENDOR "The Fabula project")
  set(CPACK_PACKAGE_CONTACT "The Fabula project")
  set(CPACK_PACKAGE_DESCRIPTION "Compiles, plays, tests and verifies game scripts, and embeds them in an engine.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libfmt-dev)  # For the static library and the CMake package.
  include(CPack)
endif()

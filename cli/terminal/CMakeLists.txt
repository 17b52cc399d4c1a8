fabula_layer(terminal USES fabula_play)

if(NOT WIN32)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(Libedit REQUIRED IMPORTED_TARGET GLOBAL libedit)
  target_link_libraries(fabula_terminal PRIVATE PkgConfig::Libedit)
endif()
